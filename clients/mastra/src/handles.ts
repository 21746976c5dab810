import type { ExecOptions, Output, Workspace } from '@computerfs/client';
import { hasTimedOut, OutputDecoder, outputTypes } from '@computerfs/client/adapter';
import { type CommandOptions, type CommandResult, ProcessHandle } from '@mastra/core/workspace';

const killedStatus = 137;

/** What a call and a job share. Mastra's base class keeps the output within its limit, and tells the listeners. */
abstract class ScriptHandle extends ProcessHandle {
  exitCode: number | undefined;
  protected killed = false;
  readonly #started = Date.now();
  readonly #timeout: number | undefined;
  readonly #decoder = new OutputDecoder();

  constructor(options: CommandOptions) {
    super(options);
    this.#timeout = options.timeout;
  }

  protected print(output: Output): void {
    this.#emit(output.type, this.#decoder.write(output));
  }

  #emit(type: Output['type'], text: string): void {
    if (text === '') return;
    if (type === 'stdout') this.emitStdout(text);
    else this.emitStderr(text);
  }

  protected finish(exitCode: number): CommandResult {
    for (const type of outputTypes) this.#emit(type, this.#decoder.end(type));
    this.exitCode = exitCode;
    const executionTimeMs = Date.now() - this.#started;
    const timedOut = hasTimedOut(exitCode, executionTimeMs, this.#timeout);
    const { stdout, stderr, command } = this;
    const killed = timedOut || (this.killed && exitCode === killedStatus);
    return { success: exitCode === 0, exitCode, stdout, stderr, executionTimeMs, timedOut, killed, command };
  }
}

/** A command that its caller waits for. Unlike a job, it loses no output, and ends when its script does. */
export class CallHandle extends ScriptHandle {
  readonly pid = 'call';
  /** Once it has ended: the job of what it left running, as by `server &`. */
  leftJob: number | undefined;
  readonly #stop = new AbortController();
  readonly #ended: Promise<CommandResult>;

  constructor(workspace: Workspace, script: string, exec: ExecOptions, options: CommandOptions) {
    super(options);
    this.command = script;
    const signal = AbortSignal.any([this.#stop.signal, options.abortSignal ?? this.#stop.signal]);
    this.#ended = this.#run(workspace, script, { ...exec, signal });
  }

  async #run(workspace: Workspace, script: string, options: ExecOptions): Promise<CommandResult> {
    try {
      for await (const event of workspace.execStream(script, options)) {
        if (event.type === 'result') {
          this.leftJob = event.result.job;
          return this.finish(event.result.exitCode);
        }
        this.print(event);
      }
    } catch (error) {
      if (!options.signal?.aborted) throw error;
    }
    this.killed = true;
    return this.finish(killedStatus);
  }

  override wait(): Promise<CommandResult> {
    return this.#ended;
  }

  async kill(): Promise<boolean> {
    this.#stop.abort();
    return this.exitCode === undefined;
  }

  async sendStdin(): Promise<void> {
    throw new Error('a command that is waited for has no input: spawn it instead');
  }
}

/** A background process. Its pid is the job's id. */
export class JobHandle extends ScriptHandle {
  readonly pid: string;
  readonly #workspace: Workspace;
  readonly #id: number;
  readonly #ended: Promise<CommandResult>;

  constructor(workspace: Workspace, id: number, options: CommandOptions) {
    super(options);
    this.pid = String(id);
    this.#workspace = workspace;
    this.#id = id;
    this.#ended = this.#follow();
  }

  async #follow(): Promise<CommandResult> {
    try {
      for await (const output of this.#workspace.followJob(this.#id)) {
        if (output.dropped > 0) this.emitStderr(`[${output.dropped} bytes of output were lost]\n`);
        this.print(output);
      }
      return this.finish((await this.#workspace.job(this.#id)).exitCode ?? killedStatus);
    } catch (error) {
      // Only the connection may have been lost, and nobody can kill a handle that has ended.
      await this.#workspace.killJob(this.#id).catch(() => {});
      // Mastra's tools only poll a handle, so a rejection would leave the process running for ever in their eyes.
      this.emitStderr(`computerfs lost job ${this.#id}: ${String(error)}\n`);
      return this.finish(-1);
    }
  }

  override wait(): Promise<CommandResult> {
    return this.#ended;
  }

  async kill(): Promise<boolean> {
    if (this.exitCode !== undefined) return false;
    this.killed = true;
    await this.#workspace.killJob(this.#id);
    return true;
  }

  sendStdin(data: string): Promise<void> {
    return this.#workspace.feedJob(this.#id, data);
  }

  override closeStdin(): Promise<void> {
    return this.#workspace.feedJob(this.#id, '', { close: true });
  }
}
