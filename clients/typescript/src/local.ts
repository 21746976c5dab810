import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { RemoteOptions, Server } from './http.js';

export interface LocalOptions {
  /** The host directory that holds the workspaces, one file each. */
  dir: string;
  /** The computerfsd program. The default is the one on PATH. */
  program?: string;
  /** What runs the agents' scripts: the embedded shell, by default, or native programs in a sandbox. */
  backend?: 'shell' | 'linux';
  /** More flags for computerfsd, such as ['--allow-host', 'github.com']. */
  args?: readonly string[];
}

/** The running servers, by command line. Clients with the same options share one: Flue makes one on every render. */
const running = new Map<string, Child>();

/** A server that starts at the first call, and again at the next if it has died. */
export function localServer({ dir, program = 'computerfsd', backend, args = [] }: LocalOptions): Server {
  const flags = ['--dir', resolve(dir), '--listen', '127.0.0.1:0', '--exit-with-stdin', ...args];
  if (backend) flags.push('--backend', backend);
  const key = JSON.stringify([program, flags]);
  return {
    locate() {
      let child = running.get(key);
      if (!child || child.ended || child.stopping) {
        child = new Child(program, flags);
        running.set(key, child);
      }
      return child.ready;
    },
    async close() {
      const child = running.get(key);
      // It stays listed meanwhile, so that a second close waits too.
      await child?.stop();
      if (running.get(key) === child) running.delete(key);
    },
  };
}

/** How much of the server's log is kept, to say why it did not start. */
const keptLogLength = 2000;

/** A computerfsd that ends with this process, and does not keep it alive. */
class Child {
  readonly ready: Promise<RemoteOptions>;
  ended = false;
  stopping = false;
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #closed: Promise<void>;

  constructor(program: string, flags: string[]) {
    const token = randomBytes(32).toString('hex');
    // Detached, it outlasts a Ctrl-C for as long as the application takes to finish its work.
    const child = spawn(program, flags, { env: { ...process.env, COMPUTERFS_TOKEN: token }, detached: true });
    this.#process = child;
    this.#closed = new Promise((done) => child.once('close', () => done()));
    let log = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      log = (log + text).slice(-keptLogLength);
    });
    this.ready = new Promise((succeed, fail) => {
      const end = (reason: string) => {
        this.ended = true;
        fail(new Error(`cannot start ${program}: ${reason}`));
      };
      child.on('error', (error) => end(`${error.message}. Put computerfsd on PATH, or give its path as { program }.`));
      child.once('close', (status, signal) => end(log.trim() || `it ended with ${signal ?? status}`));
      createInterface(child.stdout).once('line', (url) => {
        this.#keepAlive(false);
        succeed({ url, token });
      });
    });
  }

  async stop(): Promise<void> {
    this.stopping = true;
    await this.ready.catch(() => {}); // whoever started it has the error
    if (this.ended) return;
    this.#keepAlive(true);
    this.#process.stdin.destroy();
    await this.#closed;
  }

  #keepAlive(keep: boolean) {
    const child = this.#process;
    for (const handle of [child, child.stdin as Socket, child.stdout as Socket, child.stderr as Socket]) {
      if (keep) handle.ref();
      else handle.unref();
    }
  }
}
