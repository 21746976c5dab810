// Finds the syntax of a text. It runs in a worker, since some input keeps a grammar's patterns busy for long.
import './worker-settings.ts';
import 'prismjs/components/prism-core.js';
import 'prismjs/components/prism-markup.js';
import 'prismjs/components/prism-css.js';
import 'prismjs/components/prism-clike.js';
import 'prismjs/components/prism-javascript.js';
import 'prismjs/components/prism-jsx.js';
import 'prismjs/components/prism-typescript.js';
import 'prismjs/components/prism-tsx.js';
import 'prismjs/components/prism-bash.js';
import 'prismjs/components/prism-c.js';
import 'prismjs/components/prism-cpp.js';
import 'prismjs/components/prism-csharp.js';
import 'prismjs/components/prism-docker.js';
import 'prismjs/components/prism-go.js';
import 'prismjs/components/prism-ini.js';
import 'prismjs/components/prism-java.js';
import 'prismjs/components/prism-json.js';
import 'prismjs/components/prism-kotlin.js';
import 'prismjs/components/prism-makefile.js';
import 'prismjs/components/prism-markdown.js';
import 'prismjs/components/prism-python.js';
import 'prismjs/components/prism-ruby.js';
import 'prismjs/components/prism-rust.js';
import 'prismjs/components/prism-sql.js';
import 'prismjs/components/prism-swift.js';
import 'prismjs/components/prism-toml.js';
import 'prismjs/components/prism-yaml.js';
import type * as PrismTypes from 'prismjs';
import type { Question, Span } from './syntax.ts';

declare const Prism: typeof PrismTypes;

// The page has a few colours, and each stands for several of Prism's types.
const colours = {
  comment: 'comment prolog doctype cdata shebang blockquote',
  string: 'string char attr-value regex template-string triple-quoted-string string-literal url code-snippet',
  keyword: 'keyword atrule important directive title list',
  number: 'number boolean constant symbol null datetime variable',
  function: 'function macro decorator annotation target',
  type: 'class-name builtin tag selector section table',
  property: 'property attr-name key',
  plain: 'interpolation plain-text script style',
};
const colourOf = new Map(
  Object.entries(colours).flatMap(([colour, types]) => types.split(' ').map((type) => [type, colour] as const)),
);

function addTokens(lines: Span[][], stream: PrismTypes.TokenStream, colour: string): void {
  if (typeof stream === 'string') {
    stream.split('\n').forEach((part, index) => {
      if (index > 0) {
        lines.push([]);
      }
      const last = lines.at(-1)?.at(-1);
      if (last?.[1] === colour) {
        last[0] += part.length;
      } else {
        lines.at(-1)?.push([part.length, colour]);
      }
    });
  } else if (Array.isArray(stream)) {
    for (const token of stream) {
      addTokens(lines, token, colour);
    }
  } else {
    const own = [stream.type, stream.alias].flat().find((type) => colourOf.has(type));
    addTokens(lines, stream.content, colourOf.get(own ?? '') ?? colour);
  }
}

self.onmessage = ({ data }: MessageEvent<Question>) => {
  const lines: Span[][] = [[]];
  addTokens(lines, Prism.tokenize(data.text, Prism.languages[data.language] ?? {}), 'plain');
  postMessage(lines);
};
