export type Range = readonly [start: number, end: number];

const longestCompared = 2000;

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}_]+|./gsu) ?? [];
}

/** Returns the part of a line that differs from its partner, unless they have too little in common. */
export function changedRange(text: string, partner: string): Range | undefined {
  if (Math.max(text.length, partner.length) > longestCompared) {
    return undefined;
  }
  const ours = wordsOf(text);
  const theirs = wordsOf(partner);
  const shortest = Math.min(ours.length, theirs.length);
  let leading = 0;
  while (leading < shortest && ours[leading] === theirs[leading]) {
    leading++;
  }
  let trailing = 0;
  while (leading + trailing < shortest && ours.at(-1 - trailing) === theirs.at(-1 - trailing)) {
    trailing++;
  }
  const prefix = ours.slice(0, leading).join('');
  const suffix = ours.slice(ours.length - trailing).join('');
  const shared = prefix.trim().length + suffix.length;
  const longest = Math.max(text.trim().length, partner.trim().length);
  return shared * 4 >= longest ? [prefix.length, text.length - suffix.length] : undefined;
}
