// What the adapters for frameworks share. An application needs none of it.
import { posix } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { ComputerfsError } from './errors.js';
import { absolutePath, quote, workspaceRoot } from './paths.js';
import type { Abortable, Output } from './types.js';
import type { Workspace } from './workspace.js';

export { isAbsent } from './errors.js';
export { refuseOtherOptions } from './options.js';

/** The server's limit on a script that names none. */
export const defaultTimeoutMs = 120_000;

const timedOutStatus = 124;

/** The status alone does not tell, since a script may also exit with it by itself. */
export function hasTimedOut(exitCode: number, elapsedMs: number, timeoutMs = Number.POSITIVE_INFINITY): boolean {
  return exitCode === timedOutStatus && elapsedMs >= timeoutMs;
}

/** Creates a workspace that does not exist. Looking first keeps a line for each call out of the log. */
export async function ensureCreated(workspace: Workspace): Promise<void> {
  if (!(await workspace.exists(workspaceRoot))) await workspace.mkdir(workspaceRoot, { recursive: true });
}

/** Removes anything but a directory. The workspace's own rm would remove an empty one. */
export async function removeFile(workspace: Workspace, path: string, options?: Abortable): Promise<void> {
  const { type } = await workspace.stat(path, { ...options, nofollow: true });
  if (type === 'directory') throw new ComputerfsError(400, { error: `${path}: Is a directory`, code: 'EISDIR' });
  await workspace.rm(path, options);
}

/** Makes a path one word of a script. It is absolute, so no command takes it for an option. */
export function pathWord(path: string): string {
  return quote(absolutePath(path));
}

/** A script that makes the directories above a path. */
export function makeParent(path: string): string {
  return `mkdir -p ${pathWord(posix.dirname(absolutePath(path)))}`;
}

/** Does what has no route, as one command of the log, and rejects if it fails. Every server has the embedded shell. */
export async function changeFiles(workspace: Workspace, script: string, stdin?: string): Promise<void> {
  const { exitCode, stderr } = await workspace.exec(script, { stdin, backend: 'shell' });
  if (exitCode !== 0) throw new Error(stderr.trim() || `${script} exited with ${exitCode}`);
}

export const outputTypes = ['stdout', 'stderr'] as const;

/** Turns output into text. It holds a character back until all its bytes have come. */
export class OutputDecoder {
  readonly #decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };

  write({ type, bytes }: Output): string {
    return this.#decoders[type].write(bytes);
  }

  /** Stands for a character within which a stream has ended. */
  end(type: Output['type']): string {
    return this.#decoders[type].end();
  }
}
