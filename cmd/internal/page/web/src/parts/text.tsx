import type { ComponentChildren } from 'preact';
import { shortPath } from './format.ts';

// These would be invisible, would pass for a space, or would reorder the text around them.
const odd = String.raw`(?![\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}]`;
// One selector and one joiner are part of an emoji.
const inEmoji = String.raw`(?<=\p{Emoji})\uFE0F|(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=\p{Extended_Pictographic})`;
const oddRuns = new RegExp(`((?:(?!${inEmoji})${odd})+)`, 'u');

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

/** Returns text with each odd character spelt out, in a mark that no text can imitate. */
export function visible(text: string): ComponentChildren {
  const parts = text.split(oddRuns);
  if (parts.length === 1) {
    return text;
  }
  return parts.map((part, index) =>
    index % 2 === 0 ? part : <span class={part === '\r' ? 'odd quiet' : 'odd'}>{namesOf(part)}</span>,
  );
}

/** Is visible for a place that takes only a string, such as a label. */
export function plain(text: string): string {
  return text
    .split(oddRuns)
    .map((part, index) => (index % 2 === 0 ? part : namesOf(part)))
    .join('');
}

/** Shows what an agent wrote. Right-to-left letters in it cannot move the words beside it. */
export function Text({ children }: { children: string }) {
  return <bdi dir="ltr">{visible(children)}</bdi>;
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
