import type { Answer } from './answer.js';

/** The path and query of a request to a port, escaped, and with no '..' that could lead off its route. */
export function portRoute(port: number, path: string): string {
  const { pathname, search } = new URL(`http://localhost/${path.replace(/^\//, '')}`);
  return `/ports/${port}${pathname}${search}`;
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
