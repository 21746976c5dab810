import { absolutePath, type Backend, isMissing, quote, type Workspace } from '@computerfs/client';
import type { Editor, ToolOutputImage } from '@openai/agents-core';
import {
  type ExecCommandArgs,
  type ExposedPortEndpoint,
  type ListDirectoryArgs,
  type Manifest,
  type MaterializeEntryArgs,
  type ReadFileArgs,
  type SandboxDirectoryEntry,
  type SandboxExecResult,
  type SandboxSession,
  type SandboxSessionState,
  SandboxWorkspaceReadNotFoundError,
  type ViewImageArgs,
  type WriteStdinArgs,
} from '@openai/agents-core/sandbox';
import {
  assertViewImageByteLength,
  formatExecResponse,
  imageOutputFromBytes,
  mergeManifestDelta,
} from '@openai/agents-core/sandbox/internal';
import { Commands } from './commands.js';
import { computerfsEditor } from './editor.js';
import { checkManifest, EntryWriter, unsupported } from './manifest.js';

export interface ComputerfsSessionState extends SandboxSessionState {
  /** The workspace's name. */
  workspace: string;
}

/** A SandboxAgent's use of a workspace. Closing it kills the commands that it started, and keeps the files. */
export class ComputerfsSession implements SandboxSession<ComputerfsSessionState> {
  state: ComputerfsSessionState;
  readonly #workspace: Workspace;
  readonly #backend: Backend | undefined;
  readonly #commands: Commands;

  constructor(workspace: Workspace, state: ComputerfsSessionState, backend?: Backend) {
    this.state = state;
    this.#workspace = workspace;
    this.#backend = backend;
    this.#commands = new Commands(workspace);
  }

  async exec(args: ExecCommandArgs): Promise<SandboxExecResult> {
    const { cmd, workdir = '.', shell, tty, yieldTimeMs = 10_000, maxOutputTokens, runAs } = args;
    const script = !shell || /(^|\/)bash$/.test(shell) ? cmd : `${quote(shell)} -c ${quote(cmd)}`;
    const cwd = this.#resolve(workdir, runAs);
    const options = { cwd, env: this.state.environment, stdin: tty ? undefined : '', backend: this.#backend };
    return this.#commands.start(script, options, { yieldTimeMs, maxOutputTokens });
  }

  async execCommand(args: ExecCommandArgs): Promise<string> {
    return describe(await this.exec(args));
  }

  /** This is what gives the model write_stdin. A command's streams are pipes all the same. */
  supportsPty(): boolean {
    return true;
  }

  async writeStdin({ sessionId, chars = '', yieldTimeMs = 250, maxOutputTokens }: WriteStdinArgs): Promise<string> {
    return describe(await this.#commands.feed(sessionId, chars, { yieldTimeMs, maxOutputTokens }));
  }

  createEditor(runAs?: string): Editor {
    return computerfsEditor(this.#workspace, this.#resolve('.', runAs));
  }

  async viewImage({ path, runAs }: ViewImageArgs): Promise<ToolOutputImage> {
    const { size } = await found(path, this.#workspace.stat(this.#resolve(path, runAs)));
    assertViewImageByteLength(path, size);
    return imageOutputFromBytes(path, await this.readFile({ path }));
  }

  async readFile({ path, runAs, maxBytes = Number.POSITIVE_INFINITY }: ReadFileArgs): Promise<Uint8Array> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of await found(path, this.#workspace.readFileStream(this.#resolve(path, runAs)))) {
      chunks.push(chunk);
      size += chunk.length;
      if (size >= maxBytes) break;
    }
    return Buffer.concat(chunks, Math.min(size, maxBytes));
  }

  async listDir({ path, runAs }: ListDirectoryArgs): Promise<SandboxDirectoryEntry[]> {
    const directory = this.#resolve(path, runAs);
    const root = `${this.#resolve('.')}/`;
    const types = { file: 'file', directory: 'dir', symlink: 'other', special: 'other' } as const;
    return (await found(path, this.#workspace.readdir(directory))).map(({ name, type }) => {
      const whole = absolutePath(name, directory);
      return { name, path: whole.startsWith(root) ? whole.slice(root.length) : whole, type: types[type] };
    });
  }

  async pathExists(path: string, runAs?: string): Promise<boolean> {
    return this.#workspace.exists(this.#resolve(path, runAs));
  }

  async directoryExists(path: string, runAs?: string): Promise<boolean> {
    if (!(await this.pathExists(path, runAs))) return false;
    return (await this.#workspace.stat(this.#resolve(path))).type === 'directory';
  }

  async materializeEntry({ path, entry, runAs }: MaterializeEntryArgs): Promise<void> {
    await new EntryWriter(this.#workspace, { overwrite: true }).write(this.#resolve(path, runAs), entry);
  }

  /** Adds its variables, and the entries that the workspace lacks. What is there is the work of earlier runs. */
  async applyManifest(manifest: Manifest, runAs?: string): Promise<void> {
    checkManifest(manifest);
    const root = this.#resolve('.', runAs);
    await new EntryWriter(this.#workspace, { overwrite: false }).write(root, {
      type: 'dir',
      children: manifest.entries,
    });
    this.state.environment = { ...this.state.environment, ...(await manifest.resolveEnvironment()) };
    if (manifest !== this.state.manifest) this.state.manifest = mergeManifestDelta(this.state.manifest, manifest);
  }

  /** It gives a preview, for which the server needs --preview-listen. */
  async resolveExposedPort(port: number): Promise<ExposedPortEndpoint> {
    const url = new URL((await this.#workspace.preview(port)).url);
    const tls = url.protocol === 'https:';
    const defaultPort = tls ? 443 : 80;
    return {
      host: url.hostname,
      port: Number(url.port || defaultPort),
      tls,
      query: url.search.slice(1),
      url: url.href,
    };
  }

  close(): Promise<void> {
    return this.#commands.killAll();
  }

  #resolve(path: string, runAs?: string): string {
    if (runAs) throw unsupported('runAs: a workspace has one user');
    return absolutePath(path, this.state.manifest.root);
  }
}

function describe({ exitCode, ...result }: SandboxExecResult): string {
  return formatExecResponse({ ...result, exitCode: exitCode ?? undefined });
}

/** The SDK's skills and memory tell a missing file by this error. */
async function found<T>(path: string, answer: Promise<T>): Promise<T> {
  try {
    return await answer;
  } catch (error) {
    if (isMissing(error)) throw new SandboxWorkspaceReadNotFoundError(`${path} was not found`, { path });
    throw error;
  }
}
