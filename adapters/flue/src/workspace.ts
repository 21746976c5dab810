import { posix } from 'node:path';
import type { FileStat, SandboxDriver, ShellResult } from '@flue/runtime';
import { ComputerfsError, send, type Call, type Server } from './http.js';
import { workspaceName } from './name.js';

export const workspaceRoot = '/workspace';

export interface Change {
  path: string;
  kind: 'added' | 'modified' | 'deleted';
}

export interface ExecOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
  /** After this the script is stopped, with exitCode 124. The default is two minutes, and for a job none. */
  timeoutMs?: number;
  /** Calls that name one session carry their directory, variables and functions on. */
  session?: string;
  /** The default is the server's. */
  backend?: 'shell' | 'linux';
  /** Aborting stops the script. */
  signal?: AbortSignal;
}

export interface ExecResult extends ShellResult {
  /** Its id in the log, for diff and undo. */
  id: number;
  /** The middle of a stream was cut, past 8 MiB. */
  truncated: boolean;
  /** Up to 10,000 of changeCount, with deletions picked first. */
  changes: Change[];
  changeCount: number;
  /** It changed files, and there was no room for its history. stderr then ends with a line that says so. */
  cannotUndo?: boolean;
  /** It left processes running, which are this job. */
  job?: number;
  /** Its session had ended, and began again. */
  sessionLost?: boolean;
}

/** A command that outlives its call. Its id, state and exitCode are as in the log. */
export interface Job {
  id: number;
  time: string;
  script: string;
  backend: string;
  session?: string;
  /** The command that left it running. */
  leftBy?: number;
  state: Command['state'];
  exitCode: number | null;
  durationMs: number;
  /** A list of jobs leaves these out. */
  changes?: Change[];
  changeCount: number;
}

export interface JobOutput {
  /** stdout and stderr together. It may begin or end inside a character. */
  bytes: Uint8Array;
  /** The bytes before these that were asked for, and are no longer kept. */
  dropped: number;
  /** The offset at which to read on. */
  next: number;
  /** The job has ended, and nothing follows. */
  ended: boolean;
}

/** An entry of the log. */
export interface Command {
  id: number;
  time: string;
  script: string;
  cwd: string;
  backend: string;
  state: 'running' | 'finished' | 'killed';
  exitCode: number | null;
  durationMs: number;
  changes: Change[];
  changeCount: number;
  /** It can still be shown and undone. */
  kept: boolean;
  /** It changed files, and is not kept. */
  cannotUndo?: boolean;
  undoes?: number;
  undoneBy?: number;
}

export interface Snapshot {
  name: string;
  created: string;
}

/** What every command answers with. */
interface Outcome {
  id: number;
  cannotUndo?: boolean;
}

interface FileInfo {
  name: string;
  type: 'file' | 'directory' | 'symlink' | 'special';
  size: number;
  modified: string;
}

/** One instance's files and history. Relative paths start at /workspace. A refusal is a ComputerfsError. */
export class Workspace implements SandboxDriver {
  /** Its name on the server. */
  readonly name: string;
  readonly #server: Server;

  constructor(server: Server, id: string) {
    this.#server = server;
    this.name = workspaceName(id);
  }

  /** Runs a bash script. It resolves whatever the script's status. */
  exec(script: string, options: ExecOptions = {}): Promise<ExecResult> {
    return this.#json('POST', 'exec', execBody(script, options), options.signal);
  }

  /** Starts a script as a job, and returns its id. With no stdin, its input is what feedJob sends. */
  async startJob(script: string, options: Omit<ExecOptions, 'signal'> = {}): Promise<number> {
    return (await this.#json<{ id: number }>('POST', 'jobs', execBody(script, options))).id;
  }

  /** Lists the running jobs and the latest to end. */
  jobs(): Promise<Job[]> {
    return this.#json('GET', 'jobs');
  }

  job(id: number): Promise<Job> {
    return this.#json('GET', `jobs/${id}`);
  }

  /** What a job has printed so far, from an offset on. */
  async jobOutput(id: number, from = 0): Promise<JobOutput> {
    const path = this.#path(`jobs/${id}/output?from=${from}`);
    const { headers, body } = await send(this.#server, { method: 'GET', path });
    const offset = Number(headers['computerfs-offset']);
    const ended = headers['computerfs-ended'] === 'true';
    return { bytes: new Uint8Array(body), dropped: offset - from, next: offset + body.length, ended };
  }

  async feedJob(id: number, input: string | Uint8Array, { close = false } = {}): Promise<void> {
    await this.#send('POST', `jobs/${id}/input?close=${close}`, input);
  }

  /** Kills a job and all its processes, and resolves when it has ended. */
  killJob(id: number): Promise<Job> {
    return this.#json('DELETE', `jobs/${id}`);
  }

  /** A URL at which a browser reaches one port of the machine. The server needs --preview-listen. */
  async previewUrl(port: number, { expiresIn }: { expiresIn?: number } = {}): Promise<string> {
    return (await this.#json<{ url: string }>('POST', `previews/${port}`, JSON.stringify({ expiresIn }))).url;
  }

  /** Runs git with these arguments, which no shell expands, and returns its output. It rejects if git fails. */
  async git(args: readonly string[], options?: ExecOptions): Promise<string> {
    const words = args.map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
    const result = await this.exec(`git ${words.join(' ')}`, options);
    this.#warnIfNoUndo(result, 'git');
    if (result.exitCode === 0) return result.stdout;
    const reason = (result.stderr || result.stdout).trim();
    throw new Error(`git exited with ${result.exitCode}: ${reason}`, { cause: result });
  }

  async readFile(path: string): Promise<string> {
    return (await this.#send('GET', route('files', path))).toString();
  }

  async readFileBuffer(path: string): Promise<Uint8Array> {
    return new Uint8Array(await this.#send('GET', route('files', path)));
  }

  /** Writes the whole file or nothing, and makes its directories. */
  async writeFile(path: string, content: string | Uint8Array): Promise<void> {
    this.#warnIfNoUndo(await this.#json('PUT', route('files', path), content), `write ${path}`);
  }

  /** Describes what a symlink leads to, but for isSymbolicLink. */
  async stat(path: string): Promise<FileStat> {
    const own = await this.#json<FileInfo>('GET', `${route('stat', path)}?nofollow=true`);
    const isSymbolicLink = own.type === 'symlink';
    const { type, size, modified } = isSymbolicLink ? await this.#json<FileInfo>('GET', route('stat', path)) : own;
    const mtime = new Date(modified);
    return { isFile: type === 'file', isDirectory: type === 'directory', isSymbolicLink, size, mtime };
  }

  async readdir(path: string): Promise<string[]> {
    return (await this.#json<FileInfo[]>('GET', route('dirs', path))).map((entry) => entry.name);
  }

  /** Never rejects, as Flue requires: it is also false when the server cannot be reached. */
  async exists(path: string): Promise<boolean> {
    try {
      await this.#send('GET', route('stat', path));
      return true;
    } catch {
      return false;
    }
  }

  async mkdir(path: string, { recursive = false } = {}): Promise<void> {
    this.#warnIfNoUndo(await this.#json('PUT', `${route('dirs', path)}?recursive=${recursive}`), `mkdir ${path}`);
  }

  async rm(path: string, { recursive = false, force = false } = {}): Promise<void> {
    try {
      this.#warnIfNoUndo(await this.#json('DELETE', `${route('files', path)}?recursive=${recursive}`), `rm ${path}`);
    } catch (error) {
      if (!(force && error instanceof ComputerfsError && error.code === 'ENOENT')) throw error;
    }
  }

  /** Lists the commands, the latest first. */
  log(limit = 100): Promise<Command[]> {
    return this.#json('GET', `log?limit=${limit}`);
  }

  /** A unified diff of one command: by default the latest that changed something. */
  async diff(id?: number): Promise<string> {
    return (await this.#send('GET', id === undefined ? 'diff' : `diff?id=${id}`)).toString();
  }

  /** Takes a command back: by default the latest that changed something and is not undone. */
  undo({ id, force }: { id?: number; force?: boolean } = {}): Promise<Command> {
    return this.#json('POST', 'undo', JSON.stringify({ id, force }));
  }

  snapshots(): Promise<Snapshot[]> {
    return this.#json('GET', 'snapshots');
  }

  async createSnapshot(name: string): Promise<void> {
    await this.#send('PUT', snapshotRoute(name));
  }

  async deleteSnapshot(name: string): Promise<void> {
    await this.#send('DELETE', snapshotRoute(name));
  }

  /** Makes the files what they were. undo takes it back. */
  restoreSnapshot(name: string): Promise<Command> {
    return this.#json('POST', `${snapshotRoute(name)}/restore`);
  }

  /** A unified diff from a snapshot to another, or to the present. */
  async snapshotDiff(from: string, to = ''): Promise<string> {
    return (await this.#send('GET', `${snapshotRoute(from)}/diff?to=${encodeURIComponent(to)}`)).toString();
  }

  /** Speaks for the calls whose result has no place to say that they cannot be undone. */
  #warnIfNoUndo({ id, cannotUndo }: Outcome, description: string): void {
    if (!cannotUndo) return;
    const message = `command ${id} (${description}) cannot be undone: workspace ${this.name} has no room for its history`;
    process.emitWarning(message, { code: 'COMPUTERFS_CANNOT_UNDO' });
  }

  #path(route: string): string {
    return `/v1/workspaces/${this.name}/${route}`;
  }

  async #send(method: Call['method'], path: string, body?: Call['body'], signal?: AbortSignal): Promise<Buffer> {
    return (await send(this.#server, { method, path: this.#path(path), body, signal })).body;
  }

  async #json<T>(method: Call['method'], path: string, body?: Call['body'], signal?: AbortSignal): Promise<T> {
    return JSON.parse((await this.#send(method, path, body, signal)).toString()) as T;
  }
}

function execBody(script: string, { cwd, env, stdin, timeoutMs, session, backend }: ExecOptions): string {
  // With no cwd, a session stays in its own directory.
  const start = cwd === undefined ? undefined : posix.resolve(workspaceRoot, cwd);
  return JSON.stringify({ script, cwd: start, env, stdin, timeoutMs, session, backend });
}

function route(kind: 'files' | 'dirs' | 'stat', path: string): string {
  return kind + posix.resolve(workspaceRoot, path).split('/').map(encodeURIComponent).join('/');
}

function snapshotRoute(name: string): string {
  return `snapshots/${encodeURIComponent(name)}`;
}
