import { posix } from 'node:path';
import {
  type Workspace as ClientWorkspace,
  type Command,
  type ExecOptions,
  type ExecResult,
  isMissing,
  type Job,
  type JobOutput,
  type Snapshot,
  type UndoOptions,
  workspaceRoot,
} from '@computerfs/client';
import type { FileStat, SandboxDriver } from '@flue/runtime';

/** Flue resolves '..' by the text of a path, so the application's paths name the same files as the agent's. */
function resolve(path: string): string {
  return posix.resolve(workspaceRoot, path);
}

/** One instance's files and history, in the shapes that Flue has. Relative paths start at /workspace. */
export class Workspace implements SandboxDriver {
  /** Its name on the server. */
  readonly name: string;
  /** The same workspace, with every route of the server. */
  readonly client: ClientWorkspace;

  constructor(client: ClientWorkspace) {
    this.name = client.name;
    this.client = client;
  }

  /** Runs a bash script. It resolves whatever the script's status. */
  exec(script: string, options: ExecOptions = {}): Promise<ExecResult> {
    // Flue may pass options of its own, which the server would refuse.
    const { cwd, env, stdin, timeoutMs, session, backend, signal } = options;
    return this.client.exec(script, { cwd: cwd && resolve(cwd), env, stdin, timeoutMs, session, backend, signal });
  }

  /** Starts a script as a job, and returns its id. With no stdin, its input is what feedJob sends. */
  startJob(script: string, options?: Omit<ExecOptions, 'signal'>): Promise<number> {
    return this.client.startJob(script, options);
  }

  /** Lists the running jobs and the latest to end. */
  jobs(): Promise<Job[]> {
    return this.client.jobs();
  }

  job(id: number): Promise<Job> {
    return this.client.job(id);
  }

  /** What a job has printed so far, from an offset on. */
  jobOutput(id: number, from = 0): Promise<JobOutput> {
    return this.client.jobOutput(id, { from });
  }

  feedJob(id: number, input: string | Uint8Array, options?: { close?: boolean }): Promise<void> {
    return this.client.feedJob(id, input, options);
  }

  /** Kills a job and all its processes, and resolves when it has ended. */
  killJob(id: number): Promise<Job> {
    return this.client.killJob(id);
  }

  /** A URL at which a browser reaches one port of the machine. The server needs --preview-listen. */
  async previewUrl(port: number, options?: { expiresIn?: number }): Promise<string> {
    return (await this.client.preview(port, options)).url;
  }

  /** Runs git with these arguments, which no shell expands, and returns its output. It rejects if git fails. */
  git(args: readonly string[], options?: ExecOptions): Promise<string> {
    return this.client.git(args, options);
  }

  readFile(path: string): Promise<string> {
    return this.client.readFile(resolve(path));
  }

  async readFileBuffer(path: string): Promise<Uint8Array> {
    return new Uint8Array(await this.client.readFileBuffer(resolve(path)));
  }

  /** Writes the whole file or nothing, and makes its directories. */
  async writeFile(path: string, content: string | Uint8Array): Promise<void> {
    await this.client.writeFile(resolve(path), content);
  }

  /** Describes what a symlink leads to, but for isSymbolicLink. */
  async stat(path: string): Promise<FileStat> {
    const own = await this.client.stat(resolve(path), { nofollow: true });
    const isSymbolicLink = own.type === 'symlink';
    const { type, size, modified } = isSymbolicLink ? await this.client.stat(resolve(path)) : own;
    const mtime = new Date(modified);
    return { isFile: type === 'file', isDirectory: type === 'directory', isSymbolicLink, size, mtime };
  }

  async readdir(path: string): Promise<string[]> {
    return (await this.client.readdir(resolve(path))).map((entry) => entry.name);
  }

  /** Never rejects, as Flue requires: it is also false when the server cannot be reached. */
  exists(path: string): Promise<boolean> {
    return this.client.exists(resolve(path)).catch(() => false);
  }

  async mkdir(path: string, { recursive = false } = {}): Promise<void> {
    await this.client.mkdir(resolve(path), { recursive });
  }

  async rm(path: string, { recursive = false, force = false } = {}): Promise<void> {
    try {
      await this.client.rm(resolve(path), { recursive });
    } catch (error) {
      if (!(force && isMissing(error))) throw error;
    }
  }

  /** Lists the commands, the latest first. */
  log(limit = 100): Promise<Command[]> {
    return this.client.log({ limit });
  }

  /** A unified diff of one command: by default the latest that changed something. */
  diff(id?: number): Promise<string> {
    return this.client.diff({ id });
  }

  /** Takes a command back: by default the latest that changed something and is not undone. */
  undo(options?: UndoOptions): Promise<Command> {
    return this.client.undo(options);
  }

  snapshots(): Promise<Snapshot[]> {
    return this.client.snapshots();
  }

  createSnapshot(name: string): Promise<void> {
    return this.client.createSnapshot(name);
  }

  deleteSnapshot(name: string): Promise<void> {
    return this.client.deleteSnapshot(name);
  }

  /** Makes the files what they were. undo takes it back. */
  restoreSnapshot(name: string): Promise<Command> {
    return this.client.restoreSnapshot(name);
  }

  /** A unified diff from a snapshot to another, or to the present. */
  snapshotDiff(from: string, to?: string): Promise<string> {
    return this.client.snapshotDiff(from, { to });
  }
}
