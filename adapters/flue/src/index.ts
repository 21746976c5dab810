import { sandboxFromDriver, type SandboxFactory } from '@flue/runtime';
import { remoteServer, type RemoteOptions, type Server } from './http.js';
import { localServer, type LocalOptions } from './local.js';
import { Workspace, workspaceRoot } from './workspace.js';

export { ComputerfsError, type RemoteOptions } from './http.js';
export type { LocalOptions } from './local.js';
export { workspaceName } from './name.js';
export type { Change, Command, ExecOptions, ExecResult, Job, JobOutput, Snapshot, Workspace } from './workspace.js';

export type ComputerfsOptions = LocalOptions | RemoteOptions;

export interface ComputerfsSandbox extends SandboxFactory {
  /** The workspace of an agent instance, for the application's own use. Its first write or script creates it. */
  workspace(id: string): Workspace;
  /** Stops the local server, and resolves when its files are closed. A later call starts it again. */
  close(): Promise<void>;
}

/** Gives each agent instance a workspace of its own. It starts nothing, so call it on every render if you like. */
export function computerfsSandbox(options: ComputerfsOptions): ComputerfsSandbox {
  const server = chooseServer(options);
  return {
    workspace: (id) => new Workspace(server, id),
    close: () => server.close(),
    async createSandbox({ id }) {
      const workspace = new Workspace(server, id);
      // Looking first keeps a line for each message out of the log.
      if (!(await workspace.exists(workspaceRoot))) await workspace.mkdir(workspaceRoot, { recursive: true });
      return sandboxFromDriver(workspace, workspaceRoot);
    },
  };
}

function chooseServer(options: ComputerfsOptions): Server {
  if ('dir' in options && options.dir && !('url' in options)) return localServer(options);
  if ('url' in options && 'backend' in options) {
    throw new TypeError("computerfsSandbox takes backend only with { dir }: a server's own --backend is its default");
  }
  if ('url' in options && options.url && options.token && !('dir' in options)) return remoteServer(options);
  throw new TypeError('computerfsSandbox takes either { dir } or { url, token }, with no empty value');
}
