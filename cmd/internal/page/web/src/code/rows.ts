export interface Line {
  sign: ' ' | '+' | '-';
  text: string;
  /** It is the line's place among all, and the other two are its numbers in the two versions. */
  index: number;
  oldNumber: number;
  newNumber: number;
  lacksNewline?: boolean;
  /** It counts the unchanged lines above and below that the server left out. */
  gapAbove?: number;
  gapBelow?: number;
  /** It is the line that this one replaced, or was replaced by. */
  partner?: Line;
}

/** A run of unchanged lines that is not on show. One with a start can be unfolded. */
export interface Fold {
  count: number;
  start?: number;
}

/** Reads the server's rows, which lines.go describes. */
export function parseRows(rows: string[]): Line[] {
  const lines: Line[] = [];
  let oldNumber = 1;
  let newNumber = 1;
  let gap = 0;
  for (const row of rows) {
    const sign = row[0];
    const last = lines.at(-1);
    if (sign === '@') {
      gap = Number(row.slice(1));
      oldNumber += gap;
      newNumber += gap;
    } else if (sign === ' ' || sign === '+' || sign === '-') {
      lines.push({ sign, text: row.slice(1), index: lines.length, oldNumber, newNumber, gapAbove: gap });
      oldNumber += sign === '+' ? 0 : 1;
      newNumber += sign === '-' ? 0 : 1;
      gap = 0;
    } else if (last) {
      last.lacksNewline = true;
    }
  }
  const last = lines.at(-1);
  if (last) {
    last.gapBelow = gap;
  }
  findPartners(lines);
  return lines;
}

function endOfRun(lines: Line[], start: number, sign: Line['sign']): number {
  let end = start;
  while (lines[end]?.sign === sign && (end === start || !lines[end]?.gapAbove)) {
    end++;
  }
  return end;
}

function findPartners(lines: Line[]): void {
  for (let start = 0; start < lines.length; ) {
    const middle = endOfRun(lines, start, '-');
    const end = endOfRun(lines, middle, '+');
    for (let offset = 0; offset < Math.min(middle - start, end - middle); offset++) {
      const removed = lines[start + offset];
      const added = lines[middle + offset];
      if (removed && added) {
        removed.partner = added;
        added.partner = removed;
      }
    }
    start = Math.max(end, start + 1);
  }
}

const context = 3;
const shortestFold = 4;

/** Hides each long run of unchanged lines, unless its start is among the unfolded. */
export function fold(lines: Line[], unfolded: ReadonlySet<number>): (Line | Fold)[] {
  const shown: (Line | Fold)[][] = [];
  for (let start = 0; start < lines.length; ) {
    const { sign = ' ', gapAbove = 0 } = lines[start] ?? {};
    const end = endOfRun(lines, start, sign);
    const first = start === 0 ? start : start + context;
    const last = end === lines.length ? end : end - context;
    if (gapAbove > 0) {
      shown.push([{ count: gapAbove }]);
    }
    if (sign === ' ' && last - first >= shortestFold && !unfolded.has(start)) {
      shown.push(lines.slice(start, first), [{ count: last - first, start }], lines.slice(last, end));
    } else {
      shown.push(lines.slice(start, end));
    }
    start = end;
  }
  const gapBelow = lines.at(-1)?.gapBelow;
  if (gapBelow) {
    shown.push([{ count: gapBelow }]);
  }
  return shown.flat();
}
