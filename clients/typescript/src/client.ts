import { inBody, inQuery, type RemoteOptions, remoteServer, type Server, send } from './http.js';
import { type LocalOptions, localServer } from './local.js';
import { workspaceRoute } from './name.js';
import { refuseOtherOptions } from './options.js';
import type { Abortable, CreateOptions, ListOptions, WorkspacePage } from './types.js';
import { Workspace } from './workspace.js';

export type ComputerfsOptions = LocalOptions | RemoteOptions;

/** A client of one computerfsd: a running one, or with { dir } a local one, which the first call starts. */
export class Computerfs {
  readonly #server: Server;

  constructor(options: ComputerfsOptions) {
    this.#server = chooseServer(options);
  }

  /** It asks nothing of the server. With the operator's token, the first write or script creates the workspace. */
  workspace(name: string): Workspace {
    return new Workspace(this.#server, name);
  }

  /** Creates a workspace: an empty one, or a copy. If the name is taken, it rejects with status 409. */
  async createWorkspace(name: string, options?: CreateOptions): Promise<Workspace> {
    // The server would make an empty workspace, or copy the present files.
    if (options?.from === '' || options?.snapshot === '') throw new TypeError('computerfs: from or snapshot is empty');
    await (await send(this.#server, { method: 'PUT', path: workspaceRoute(name), ...inBody(options) })).bytes();
    return this.workspace(name);
  }

  /** Deletes a workspace, with its history and snapshots. Nothing takes that back. */
  async deleteWorkspace(name: string, options?: Abortable): Promise<void> {
    await (await send(this.#server, { method: 'DELETE', path: workspaceRoute(name), ...inQuery(options) })).bytes();
  }

  /** One page of the workspaces' names. */
  async listWorkspaces(options?: ListOptions): Promise<WorkspacePage> {
    return (await this.#get('/v1/workspaces', options)).json();
  }

  /** All the workspaces, fetched a page at a time. */
  async *workspaces(options: ListOptions = {}): AsyncGenerator<Workspace, void> {
    let { after } = options;
    do {
      const page = await this.listWorkspaces({ ...options, after });
      for (const { name } of page.workspaces) yield this.workspace(name);
      after = page.next;
    } while (after);
  }

  /** Resolves if the server runs. */
  async health(options?: Abortable): Promise<void> {
    await (await this.#get('/healthz', options)).bytes();
  }

  /** The server's metrics, in Prometheus's text format. */
  async metrics(options?: Abortable): Promise<string> {
    return (await this.#get('/metrics', options)).text();
  }

  /** The server's description of its routes. */
  async openapi(options?: Abortable): Promise<Record<string, unknown>> {
    return (await this.#get('/v1/openapi.json', options)).json();
  }

  /** Where the server is, and this client's token. A local server has new ones each time that it starts. */
  async address(): Promise<RemoteOptions> {
    return { ...(await this.#server.locate()) };
  }

  /** Stops a local server, and resolves when its files are closed. A later call starts it again. */
  close(): Promise<void> {
    return this.#server.close();
  }

  #get(path: string, options?: Abortable) {
    return send(this.#server, { method: 'GET', path, ...inQuery(options) });
  }
}

function chooseServer(options: ComputerfsOptions): Server {
  if ('dir' in options && options.dir && !('url' in options)) {
    refuseOtherOptions('computerfs with { dir }', options, ['dir', 'backend', 'program', 'args']);
    return localServer(options);
  }
  if ('url' in options && 'backend' in options) {
    throw new TypeError("computerfs takes backend only with { dir }: a server's own --backend is its default");
  }
  if ('url' in options && options.url && options.token && !('dir' in options)) {
    refuseOtherOptions('computerfs with { url }', options, ['url', 'token', 'ca']);
    return remoteServer(options);
  }
  throw new TypeError('computerfs takes either { dir } or { url, token }, with no empty value');
}
