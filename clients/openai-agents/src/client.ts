import type { Backend, Workspace } from '@computerfs/client';
import { refuseOtherOptions } from '@computerfs/client/adapter';
import {
  isNoopSnapshotSpec,
  type Manifest,
  normalizeSandboxClientCreateArgs,
  type SandboxClient,
  type SandboxClientCreateArgs,
  type SandboxClientOptions,
  SandboxLifecycleError,
} from '@openai/agents-core/sandbox';
import { deserializeManifest } from '@openai/agents-core/sandbox/internal';
import { unsupported } from './manifest.js';
import { ComputerfsSession, type ComputerfsSessionState } from './session.js';

/** Runs a SandboxAgent in one workspace, which lasts from run to run. The end of a run deletes nothing. */
export class ComputerfsSandboxClient implements SandboxClient<SandboxClientOptions, ComputerfsSessionState> {
  readonly backendId = 'computerfs';
  readonly #workspace: Workspace;
  readonly #backend: Backend | undefined;

  constructor(workspace: Workspace, options: { backend?: Backend } = {}) {
    refuseOtherOptions('ComputerfsSandboxClient', options, ['backend']);
    this.#workspace = workspace;
    this.#backend = options.backend;
  }

  async create(args?: SandboxClientCreateArgs | Manifest, given?: SandboxClientOptions): Promise<ComputerfsSession> {
    const { manifest, snapshot, options = {} } = normalizeSandboxClientCreateArgs(args, given);
    if (snapshot && !isNoopSnapshotSpec(snapshot)) throw unsupported("the SDK's snapshots: the workspace has its own");
    const [option] = Object.keys(options);
    if (option) throw unsupported(`the sandbox option ${option}`);
    const state = { workspace: this.#workspace.name, manifest, environment: {} };
    const session = new ComputerfsSession(this.#workspace, state, this.#backend);
    await session.applyManifest(manifest);
    return session;
  }

  /** A saved run has the workspace's name, and neither the token nor the values of variables. */
  async serializeSessionState({ workspace }: ComputerfsSessionState): Promise<Record<string, unknown>> {
    return { workspace };
  }

  async deserializeSessionState(saved: Record<string, unknown>): Promise<ComputerfsSessionState> {
    const manifest = deserializeManifest(saved.manifest as Record<string, unknown> | undefined);
    return { workspace: String(saved.workspace), manifest, environment: await manifest.resolveEnvironment() };
  }

  /** A saved run may have been through a user's hands, so it does not choose the workspace. */
  async resume(state: ComputerfsSessionState): Promise<ComputerfsSession> {
    if (state.workspace !== this.#workspace.name) {
      throw new SandboxLifecycleError(
        `the run was in the workspace ${state.workspace}, not in ${this.#workspace.name}`,
      );
    }
    return new ComputerfsSession(this.#workspace, state, this.#backend);
  }
}
