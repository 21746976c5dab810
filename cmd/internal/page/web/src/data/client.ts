import { type Parameters, serverQuery } from './query.ts';
import { currentToken } from './token.ts';
import type { ProblemBody } from './types.ts';

export class Problem extends Error {
  /** It is 0 if the server did not answer. */
  readonly status: number;
  readonly body: ProblemBody;

  constructor(status: number, body: ProblemBody) {
    super(body.error);
    this.status = status;
    this.body = body;
  }
}

export function asProblem(error: unknown): Problem {
  return error instanceof Problem ? error : new Problem(0, { error: 'the server does not answer' });
}

export function callUrl(name: string, parameters: Parameters = {}): string {
  return `api/${name}${serverQuery(parameters)}`;
}

export async function fetchText(url: string, options: RequestInit = {}): Promise<string> {
  const headers = { Authorization: `Bearer ${currentToken()}` };
  const response = await fetch(url, { ...options, headers, cache: 'no-store' });
  const text = await response.text();
  if (response.ok) {
    return text;
  }
  // A proxy's answer is not ours.
  const isOurs = response.headers.get('Content-Type') === 'application/json';
  throw new Problem(response.status, isOurs ? JSON.parse(text) : { error: `the answer was ${response.status}` });
}
