import { Computerfs, type ComputerfsOptions, workspaceName, workspaceRoot } from '@computerfs/client';
import { ensureCreated } from '@computerfs/client/adapter';
import { type SandboxFactory, sandboxFromDriver } from '@flue/runtime';
import { Workspace } from './workspace.js';

export type {
  Change,
  Command,
  ComputerfsOptions,
  ExecOptions,
  ExecResult,
  Job,
  JobOutput,
  LocalOptions,
  RemoteOptions,
  Snapshot,
} from '@computerfs/client';
export { ComputerfsError, workspaceName } from '@computerfs/client';
export type { Workspace };

export interface ComputerfsSandbox extends SandboxFactory {
  /** The workspace of an agent instance, for the application's own use. Its first write or script creates it. */
  workspace(id: string): Workspace;
  /** Stops the local server, and resolves when its files are closed. A later call starts it again. */
  close(): Promise<void>;
}

/** Gives each agent instance a workspace of its own. It starts nothing, so call it on every render if you like. */
export function computerfsSandbox(options: ComputerfsOptions): ComputerfsSandbox {
  const computerfs = new Computerfs(options);
  const workspaceOf = (id: string) => new Workspace(computerfs.workspace(workspaceName(id)));
  return {
    workspace: workspaceOf,
    close: () => computerfs.close(),
    async createSandbox({ id }) {
      const workspace = workspaceOf(id);
      await ensureCreated(workspace.client);
      return sandboxFromDriver(workspace, workspaceRoot);
    },
  };
}
