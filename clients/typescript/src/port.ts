import type { Answer } from './answer.js';
import type { Details } from './http.js';
import { refuseOtherOptions } from './options.js';
import { escapeSegment } from './paths.js';
import type { PortRequest } from './types.js';

/** The path and query of a request to a port, escaped, and with no '..' that could lead off its route. */
export function portRoute(port: number, path: string): string {
  const { pathname, search } = new URL(`http://localhost/${path.replace(/^\//, '')}`);
  return `/ports/${escapeSegment(String(port))}${pathname}${search}`;
}

/** These belong to the connection to computerfsd, so they would be replaced, or would break it. */
const ownHeaders = ['authorization', 'connection', 'content-length', 'host', 'transfer-encoding', 'upgrade'];

export function portDetails(request: PortRequest): Details {
  refuseOtherOptions('fetch', request, ['method', 'headers', 'body', 'signal']);
  const { body, signal } = request;
  // This also takes a Headers, which has no properties to copy.
  const headers = Object.fromEntries(new Headers(request.headers));
  const own = ownHeaders.find((name) => name in headers);
  if (own) throw new TypeError(`computerfs: the header ${own} cannot be set`);
  return body === undefined ? { headers, signal } : { headers, signal, body };
}

/** A Response refuses a body with these. */
const bodiless = [204, 205, 304];

export async function responseFrom(answer: Answer): Promise<Response> {
  const headers = new Headers();
  for (const [name, value] of Object.entries(answer.headers)) {
    for (const item of [value ?? []].flat()) headers.append(name, item);
  }
  const { status } = answer;
  if (!bodiless.includes(status)) return new Response(answer.stream(), { status, headers });
  await answer.bytes();
  return new Response(null, { status, headers });
}
