import { absolutePath, type Backend, type ExecOptions, quote, type Workspace, workspaceRoot } from '@computerfs/client';
import { defaultTimeoutMs, ensureCreated } from '@computerfs/client/adapter';
import {
  type CommandOptions,
  type CommandResult,
  MastraSandbox,
  type MastraSandboxOptions,
  type ProcessHandle,
  type ProcessInfo,
  type ProviderStatus,
  type SandboxNetworking,
  SandboxProcessManager,
  type SpawnProcessOptions,
} from '@mastra/core/workspace';
import { CallHandle, JobHandle } from './handles.js';

export interface ComputerfsSandboxOptions extends Omit<MastraSandboxOptions, 'processes'> {
  /** The default is the server's. */
  backend?: Backend;
  /** For a command that names none, in milliseconds. The default is two minutes. A background process has none. */
  timeout?: number;
}

/** Turns Mastra's options for a command into the server's. */
type Prepare = (options: CommandOptions) => ExecOptions;

class JobManager extends SandboxProcessManager {
  readonly #workspace: Workspace;
  readonly #prepare: Prepare;

  constructor(workspace: Workspace, prepare: Prepare) {
    super();
    this.#workspace = workspace;
    this.#prepare = prepare;
  }

  override async spawn(command: string, options: SpawnProcessOptions = {}): Promise<ProcessHandle> {
    const stdin = options.stdinMode === 'ignore' ? '' : undefined;
    const id = await this.#workspace.startJob(command, { ...this.#prepare(options), stdin });
    const handle = new JobHandle(this.#workspace, id, options);
    this._tracked.set(handle.pid, handle);
    return handle;
  }

  override async list(): Promise<ProcessInfo[]> {
    const handles = [...this._tracked.values()];
    return handles.map(({ pid, command, exitCode }) => ({ pid, command, running: exitCode === undefined, exitCode }));
  }

  async killAll(): Promise<void> {
    await Promise.all([...this._tracked.values()].map((handle) => handle.kill()));
  }
}

/** Runs Mastra's commands in a workspace. Stopping or destroying it kills its processes, and keeps the files. */
export class ComputerfsSandbox extends MastraSandbox {
  readonly id: string;
  override readonly name = 'ComputerfsSandbox';
  readonly provider = 'computerfs';
  status: ProviderStatus = 'pending';
  declare readonly processes: JobManager;
  /** It gives previews, for which the server needs --preview-listen. */
  override readonly networking: SandboxNetworking;
  readonly #workspace: Workspace;
  readonly #backend: Backend | undefined;
  readonly #timeout: number;
  readonly #calls = new Set<CallHandle>();
  readonly #leftJobs: number[] = [];

  constructor(
    workspace: Workspace,
    { backend, timeout = defaultTimeoutMs, ...options }: ComputerfsSandboxOptions = {},
  ) {
    const processes = new JobManager(workspace, (given) => this.#prepare(given));
    super({ workingDirectory: workspaceRoot, ...options, name: 'ComputerfsSandbox', processes });
    this.id = `computerfs-sandbox-${workspace.name}`;
    this.networking = { getPortUrl: async (port) => (await workspace.preview(port)).url };
    this.#workspace = workspace;
    this.#backend = backend;
    this.#timeout = timeout;
  }

  override start(): Promise<void> {
    return ensureCreated(this.#workspace);
  }

  override async stop(): Promise<void> {
    await Promise.all([
      this.processes.killAll(),
      ...[...this.#calls].map((call) => call.kill()),
      ...this.#leftJobs.splice(0).map((id) => this.#workspace.killJob(id)),
    ]);
  }

  override destroy(): Promise<void> {
    return this.stop();
  }

  override getInstructions(): string {
    return `Commands run in bash, and each starts in ${this.workingDirectory}. Files last from one to the next.`;
  }

  override async executeCommand(
    command: string,
    args: string[] = [],
    given: CommandOptions = {},
  ): Promise<CommandResult> {
    await this.ensureRunning();
    const script = [command, ...args.map(quote)].join(' ');
    const options = { ...given, timeout: given.timeout ?? this.#timeout };
    const call = new CallHandle(this.#workspace, script, this.#prepare(options), options);
    this.#calls.add(call);
    try {
      return await call.wait();
    } finally {
      this.#calls.delete(call);
      if (call.leftJob) this.#leftJobs.push(call.leftJob);
    }
  }

  #prepare({ cwd = '.', env, timeout }: CommandOptions): ExecOptions {
    const variables: Record<string, string> = {};
    for (const [name, value] of Object.entries({ ...this.getEnv(), ...env })) {
      if (value !== undefined) variables[name] = value;
    }
    const start = absolutePath(cwd, absolutePath(this.workingDirectory ?? workspaceRoot));
    return { cwd: start, env: variables, timeoutMs: timeout, backend: this.#backend };
  }
}
