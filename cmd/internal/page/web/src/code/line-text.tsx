import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../parts/format.ts';
import { visible } from '../parts/text.tsx';
import type { Line } from './rows.ts';
import type { Span } from './syntax.ts';
import { changedRange, type Range } from './words.ts';

const firstShown = 2000;
const moreShown = 50_000;

/** Moves an offset out of the middle of a character. */
function whole(text: string, offset: number): number {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset + 1 : offset;
}

function paint(text: string, spans: Span[], [from, to]: Range): ComponentChildren[] {
  const painted: ComponentChildren[] = [];
  let start = 0;
  let spanEnd = 0;
  for (const [length, colour] of [...spans, [text.length, 'plain'] as Span]) {
    spanEnd += length;
    const end = Math.min(whole(text, spanEnd), text.length);
    while (start < end) {
      const stop = Math.min(end, ...[from, to].filter((edge) => edge > start));
      const names = [colour !== 'plain' && `syntax-${colour}`, start >= from && start < to && 'changed'];
      const classes = names.filter(Boolean).join(' ');
      const content = visible(text.slice(start, stop));
      painted.push(classes ? <span class={classes}>{content}</span> : content);
      start = stop;
    }
  }
  return painted;
}

function LongText({ text }: { text: string }) {
  const [limit, setLimit] = useState(firstShown);
  const shown = text.slice(0, whole(text, limit));
  return (
    <>
      {visible(shown)}
      {shown.length < text.length && (
        <button type="button" class="more" onClick={() => setLimit(limit + moreShown)}>
          {count(text.length - shown.length, 'more character')}
        </button>
      )}
    </>
  );
}

/** Shows a line with its syntax, and with the words that differ from its partner's marked. */
export function LineText({ line, spans = [] }: { line: Line; spans?: Span[] }) {
  const changed = line.partner && changedRange(line.text, line.partner.text);
  return (
    <code class="text">
      {line.text.length > firstShown ? <LongText text={line.text} /> : paint(line.text, spans, changed ?? [0, 0])}
      {line.lacksNewline && <span class="odd quiet remark">no newline at the end</span>}
    </code>
  );
}
