// Requests go through node:http, since fetch gives up on a script that takes over five minutes.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { types } from 'node:util';
import { Answer } from './answer.js';
import { ConnectionError, refusalFrom } from './errors.js';
import { checkIsObject, refuseNonFinite } from './options.js';
import type { Abortable, Content } from './types.js';

export interface RemoteOptions {
  /** The address of a running computerfsd: an http or https URL, or unix:PATH. */
  url: string;
  /** Its $COMPUTERFS_TOKEN, or a token for one workspace. */
  token: string;
  /** The certificates to trust in place of the usual ones, as PEM. */
  ca?: string | Buffer;
}

export interface Server {
  locate(): Promise<RemoteOptions>;
  close(): Promise<void>;
}

/** Its errors do not repeat the url, which may hold a password, or be a token in the wrong place. */
export function remoteServer(options: RemoteOptions): Server {
  const { url, ca } = options;
  const isSocket = url.startsWith('unix:');
  if (!/^(https?:\/\/|unix:)./.test(url) || !(isSocket || URL.canParse(url))) {
    throw new TypeError('computerfs: the url must start with http://, https:// or unix:, and name a server');
  }
  if (!isSocket && /^https?:\/\/[^/]*@|[?#]/.test(url)) {
    throw new TypeError('computerfs: the url may have no user, password, query or fragment');
  }
  if (ca && !url.startsWith('https:')) throw new TypeError('computerfs: ca needs a url that starts with https://');
  return { locate: async () => options, close: async () => {} };
}

/** What is undefined is left out, and a list repeats its name. */
export type Query = Record<string, string | number | boolean | readonly string[] | undefined>;

interface Call {
  method: string;
  /** It is sent as it is, so it must be escaped. */
  path: string;
  query?: Query;
  headers?: Record<string, string>;
  body?: Content;
  signal?: AbortSignal;
}

/** What a call has beside its route. */
export type Details = Omit<Call, 'method' | 'path'>;

/** Sends a method's options as the query. */
export function inQuery<T extends Abortable>(options?: T): Details {
  checkIsObject(options);
  const { signal, ...query } = options ?? ({} as Abortable);
  return { query: query as Query, signal };
}

/** Sends a method's options as a JSON body. */
export function inBody<T extends Abortable>(options?: T): Details {
  checkIsObject(options);
  const { signal, ...fields } = options ?? ({} as Abortable);
  return { body: JSON.stringify(fields, refuseNonFinite), headers: { 'content-type': 'application/json' }, signal };
}

/** How long a busy server is asked again. It refuses before it does anything, so asking again is safe. */
const busyPatienceMs = 30_000;

/** Makes a call, and returns its answer unless that is a refusal. */
export async function send(server: Server, call: Call): Promise<Answer> {
  if ('body' in call) checkIsContent(call.body);
  const source = call.body instanceof Readable ? call.body : undefined;
  // It may fail while a local server starts, and with no listener would end the process. Reading it gives the error.
  source?.on('error', () => {});
  try {
    return await sendUntilTaken(server, call);
  } catch (error) {
    source?.destroy();
    throw error;
  }
}

/** To send undefined would empty a file. */
function checkIsContent(body: Content | undefined): void {
  if (typeof body === 'string' || types.isUint8Array(body) || body instanceof Blob || isStream(body)) return;
  throw new TypeError('computerfs: the content must be a string, a Uint8Array, a Blob or a stream');
}

async function sendUntilTaken(server: Server, call: Call): Promise<Answer> {
  const deadline = Date.now() + busyPatienceMs;
  for (let pauseMs = 20; ; pauseMs = Math.min(2 * pauseMs, 1000)) {
    const answer = await exchange(server, call);
    // An answer with this header is from a server in the machine, whatever its status.
    if (answer.status < 300 || answer.headers['computerfs-port']) return answer;
    const refusal = refusalFrom(answer.status, await answer.bytes());
    if (answer.status !== 429 || isStream(call.body) || Date.now() > deadline) throw refusal;
    // The pause's own error would hide the signal's reason.
    await sleep(pauseMs, undefined, { signal: call.signal }).catch(() => call.signal?.throwIfAborted());
  }
}

/** A stream can be sent only once. */
function isStream(body: Content | undefined): body is AsyncIterable<Uint8Array> {
  return typeof body === 'object' && body !== null && Symbol.asyncIterator in body;
}

async function exchange(server: Server, { method, path, query, headers, body, signal }: Call): Promise<Answer> {
  signal?.throwIfAborted();
  const { url, token, ca } = await server.locate();
  const socketPath = /^unix:(.*)/.exec(url)?.[1];
  const base = new URL(socketPath ? 'http://localhost' : url);
  const request = (base.protocol === 'https:' ? https : http).request(base, {
    method,
    path: base.pathname.replace(/\/$/, '') + path + formatQuery(query),
    headers: { ...headers, ...framing(body), authorization: `Bearer ${token}` },
    socketPath,
    ca,
    signal,
  });
  // Once the answer has begun, its body reports what goes wrong.
  request.on('error', () => {});
  const source = upload(request, body);
  try {
    const [response] = (await once(request, 'response')) as [http.IncomingMessage];
    // After an early refusal, the rest of the upload is of no use.
    response.once('end', () => {
      if (!request.writableEnded) request.destroy();
    });
    return new Answer(response, signal);
  } catch (cause) {
    signal?.throwIfAborted();
    if (source?.errored === cause) throw cause;
    const message = `computerfsd at ${socketPath ?? base.host} did not answer: ${String(cause)}`;
    throw new ConnectionError(message, neverConnected(cause) ? 'no' : 'unknown', cause);
  }
}

/** Node frames a body by itself only for some methods. */
function framing(body: Content | undefined): http.OutgoingHttpHeaders {
  if (body === undefined) return {};
  if (isStream(body)) return { 'transfer-encoding': 'chunked' };
  return { 'content-length': body instanceof Blob ? body.size : Buffer.byteLength(body) };
}

/** Sends the body, and returns its source if it has one that can fail. */
function upload(request: http.ClientRequest, body: Content | undefined): Readable | undefined {
  if (!(body instanceof Blob) && !isStream(body)) {
    request.end(body);
    return undefined;
  }
  const source = Readable.from(body instanceof Blob ? body.stream() : body, { objectMode: false });
  // Hanging up tells the server that the body is not whole, so it keeps the old content.
  source.on('error', (error) => request.destroy(error));
  request.once('close', () => source.destroy());
  source.pipe(request);
  return source;
}

function neverConnected(cause: unknown): boolean {
  if (cause instanceof AggregateError) return cause.errors.every(neverConnected);
  const { syscall } = cause as NodeJS.ErrnoException;
  return syscall === 'connect' || syscall === 'getaddrinfo';
}

export function formatQuery(query: Query = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    for (const item of [value ?? []].flat()) parameters.append(name, String(item));
  }
  return parameters.size > 0 ? `?${parameters}` : '';
}
