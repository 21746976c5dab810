// Requests go through node:http, since fetch gives up on a script that takes over five minutes.
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export interface RemoteOptions {
  /** The address of a running computerfsd: an http or https URL, or unix:PATH. */
  url: string;
  /** Its $COMPUTERFS_TOKEN. */
  token: string;
}

export interface Server {
  locate(): Promise<RemoteOptions>;
  close(): Promise<void>;
}

export interface Call {
  method: 'GET' | 'PUT' | 'POST' | 'DELETE';
  path: string;
  body?: string | Uint8Array;
  signal?: AbortSignal;
}

interface Problem {
  error: string;
  code?: string;
  paths?: string[];
  ran?: 'no' | 'yes' | 'unknown';
}

/** A refusal by the server. */
export class ComputerfsError extends Error {
  override readonly name = 'ComputerfsError';
  /** The HTTP status. */
  readonly status: number;
  /** The POSIX name of a filesystem's error, such as ENOENT. */
  readonly code: string | undefined;
  /** The paths that are in an undo's way. */
  readonly paths: string[];
  /** With status 503 from a replicated server: whether the command ran. */
  readonly ran: Problem['ran'];

  constructor(status: number, problem: Problem) {
    super(problem.error);
    this.status = status;
    this.code = problem.code;
    this.paths = problem.paths ?? [];
    this.ran = problem.ran;
  }
}

export function remoteServer(options: RemoteOptions): Server {
  if (!/^(https?:\/\/|unix:)./.test(options.url)) {
    throw new TypeError(`computerfs: the url ${options.url} must start with http://, https:// or unix:`);
  }
  return { locate: async () => options, close: async () => {} };
}

/** How long a busy server is asked again. It refuses before it does anything, so asking again is safe. */
const busyPatienceMs = 30_000;

export interface Answer {
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

/** Makes a call, and returns its answer unless that is a refusal. */
export async function send(server: Server, call: Call): Promise<Answer> {
  const deadline = Date.now() + busyPatienceMs;
  for (let pauseMs = 20; ; pauseMs = Math.min(2 * pauseMs, 1000)) {
    const { status, headers, body } = await exchange(await server.locate(), call);
    if (status < 300) return { headers, body };
    if (status !== 429 || Date.now() > deadline) throw new ComputerfsError(status, readProblem(status, body));
    await sleep(pauseMs, undefined, { signal: call.signal });
  }
}

async function exchange({ url, token }: RemoteOptions, { method, path, body, signal }: Call) {
  const socketPath = /^unix:(.*)/.exec(url)?.[1];
  const base = new URL(socketPath ? 'http://localhost' : url);
  const options = {
    method,
    path: base.pathname.replace(/\/$/, '') + path,
    headers: { authorization: `Bearer ${token}` },
    socketPath,
    signal,
  };
  try {
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      (base.protocol === 'https:' ? https : http).request(base, options, resolve).on('error', reject).end(body);
    });
    return { status: response.statusCode ?? 500, headers: response.headers, body: await buffer(response) };
  } catch (cause) {
    signal?.throwIfAborted();
    throw new Error(`computerfsd at ${socketPath ?? base.host} did not answer: ${String(cause)}`, { cause });
  }
}

function readProblem(status: number, body: Buffer): Problem {
  try {
    const problem = JSON.parse(body.toString()) as Problem;
    if (typeof problem.error === 'string') return problem;
  } catch {
    // A proxy answered.
  }
  return { error: `HTTP ${status}: ${body.toString('utf8', 0, 200).trim()}` };
}
