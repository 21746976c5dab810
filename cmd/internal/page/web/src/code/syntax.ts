import { useEffect, useState } from 'preact/hooks';
import type { Line } from './rows.ts';

export type Span = [length: number, colour: string];

export interface Question {
  language: string;
  text: string;
}

/** A text that takes longer than this stays plain. */
const patience = 10_000;
const longestLine = 2000;
/** So many lines are highlighted together. A comment that spans two segments loses its colour in the second. */
const segmentSize = 4000;

interface PolicyMaker {
  createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string };
}

// The content policy takes a script's URL only from this, which gives no other.
const workerFile = 'highlighter.js';
const { trustedTypes } = window as { trustedTypes?: PolicyMaker };
const policy = trustedTypes?.createPolicy('highlighter', { createScriptURL: () => workerFile });

let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

function askWorker(question: Question): Promise<Span[][]> {
  return new Promise((resolve) => {
    const giveUp = () => {
      clearTimeout(timer);
      worker?.terminate();
      worker = undefined;
      resolve([]);
    };
    const timer = setTimeout(giveUp, patience);
    worker ??= new Worker(policy?.createScriptURL(workerFile) ?? workerFile);
    worker.onerror = giveUp;
    worker.onmessage = (event) => {
      clearTimeout(timer);
      resolve(event.data);
    };
    worker.postMessage(question);
  });
}

/** The colours of one file's lines, which are worked out as they are needed. */
export class Syntax {
  readonly #lines: Line[];
  readonly #language: string | undefined;
  readonly #segments = new Map<number, Promise<void>>();
  readonly spans = new Map<Line, Span[]>();

  constructor(lines: Line[], language: string | undefined) {
    this.#lines = lines;
    this.#language = language;
  }

  prepare(lines: Line[]): Promise<unknown> {
    const numbers = new Set(lines.map((line) => Math.floor(line.index / segmentSize)));
    return Promise.all([...numbers].map((number) => this.#segment(number)));
  }

  #segment(number: number): Promise<void> {
    const started = this.#segments.get(number) ?? queue.then(() => this.#highlight(number));
    if (!this.#segments.has(number)) {
      this.#segments.set(number, started);
      queue = started;
    }
    return started;
  }

  // Each version is a text of its own.
  async #highlight(number: number): Promise<void> {
    const language = this.#language;
    const segment = this.#lines.slice(number * segmentSize, (number + 1) * segmentSize);
    const signs = segment.some((line) => line.sign === '-') ? ['-', '+'] : ['+'];
    for (const sign of language === undefined ? [] : signs) {
      const version = segment.filter((line) => line.sign === ' ' || line.sign === sign);
      const text = version.map((line) => (line.text.length > longestLine ? '' : line.text)).join('\n');
      const spans = await askWorker({ language: language ?? '', text });
      for (const [index, line] of version.entries()) {
        this.spans.set(line, spans[index] ?? []);
      }
    }
  }
}

/** Draws the component again when the colours of its lines have come. */
export function useSyntax(syntax: Syntax, lines: Line[]): void {
  const [, setReady] = useState<unknown>(undefined);
  const first = lines[0];
  const last = lines.at(-1);
  // The array is new each time, so its ends stand for it.
  useEffect(() => {
    syntax.prepare(lines).then(setReady);
  }, [syntax, first, last]);
}
