import type { ComponentChildren } from 'preact';
import { shortPath } from './format.ts';

// These would be invisible, would pass for a space, or would reorder the text around them.
const odd = String.raw`(?![\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}]`;
// One selector and one joiner are part of an emoji.
const picture = String.raw`\p{Extended_Pictographic}`;
const inEmoji = String.raw`(?<=${picture})\uFE0F|(?<=${picture}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=${picture})`;
const oddRuns = new RegExp(`((?:(?=${odd})(?!${inEmoji}).)+)`, 'su');

const escapes: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\0': '\\0', '\x1b': '\\e' };

function nameOf(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const hex = code.toString(16).toUpperCase();
  const isByte = code < 0x80 || (code >= 0xdc80 && code <= 0xdcff);
  return escapes[character] ?? (isByte ? `\\x${hex.slice(-2).padStart(2, '0')}` : `U+${hex.padStart(4, '0')}`);
}

function namesOf(run: string): string {
  return Array.from(run, nameOf).join('');
}

// These are the blocks of the scripts that are written from right to left.
const rightToLeft = String.raw`[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]+`;
const rightToLeftRuns = new RegExp(`(${rightToLeft}(?: ${rightToLeft})*)`, 'u');

/** Sets right-to-left words apart, as they would otherwise swap the numbers and operators between them. */
function inOrder(text: string): ComponentChildren {
  const parts = text.split(rightToLeftRuns);
  return parts.length === 1 ? text : parts.map((part, index) => (index % 2 === 0 ? part : <bdi>{part}</bdi>));
}

/** Returns text with each odd character spelt out, in a mark that no text can imitate. */
export function visible(text: string): ComponentChildren {
  const parts = text.split(oddRuns);
  if (parts.length === 1) {
    return inOrder(text);
  }
  return parts.map((part, index) =>
    index % 2 === 0 ? inOrder(part) : <span class={part === '\r' ? 'odd quiet' : 'odd'}>{namesOf(part)}</span>,
  );
}

/** Is visible for a place that takes only a string, such as a label. */
export function plain(text: string): string {
  return text
    .split(oddRuns)
    .map((part, index) => (index % 2 === 0 ? part : namesOf(part)))
    .join('');
}

/** Shows what an agent wrote. */
export function Text({ children }: { children: string }) {
  const tab = () => <span class="odd">\t</span>;
  return <bdi dir="ltr">{children.split('\t').map((part, index) => [index > 0 && tab(), visible(part)])}</bdi>;
}

/** Is Text for a script or its output, whose newlines are line breaks. */
export function Lines({ children }: { children: string }) {
  return <>{children.split('\n').map((line, index) => [index > 0 && '\n', visible(line)])}</>;
}

/** Shows a script on one line. */
export function Script({ children }: { children: string }) {
  return (
    <code class="script">
      <Text>{children.trim().replace(/[ \t]*\n[ \t\n]*/g, ' ↵ ') || '(an empty script)'}</Text>
    </code>
  );
}

export function Path({ children }: { children: string }) {
  const path = shortPath(children);
  const start = path.lastIndexOf('/') + 1;
  return (
    <span class="path">
      <span class="directory">
        <Text>{path.slice(0, start)}</Text>
      </span>
      <Text>{path.slice(start)}</Text>
    </span>
  );
}
