import type { Answer } from './answer.js';
import { isAbsent } from './errors.js';
import { execEvents, followOutput } from './events.js';
import { type Details, formatQuery, inBody, inQuery, type RemoteOptions, type Server, send } from './http.js';
import { workspaceRoute } from './name.js';
import { checkId, checkIsObject } from './options.js';
import { absolutePath, escapeSegment, pathRoute, quote } from './paths.js';
import { portDetails, portRoute, responseFrom } from './port.js';
import type {
  Abortable,
  Archive,
  Blame,
  Command,
  Content,
  DiffOptions,
  Edit,
  ExecEvent,
  ExecOptions,
  ExecResult,
  FileInfo,
  FollowedOutput,
  Grants,
  Job,
  JobOutput,
  McpEndpoint,
  Outcome,
  PortRequest,
  Preview,
  Snapshot,
  Token,
  TokenOptions,
  UndoOptions,
  WorkspaceInfo,
} from './types.js';

type Options<T> = T & Abortable;

/**
 * One workspace's files, scripts and history. Relative paths start at /workspace. A refusal is a ComputerfsError.
 * Options are passed on whole, so the server refuses one that it does not know.
 */
export class Workspace {
  /** Its name on the server. */
  readonly name: string;
  readonly #server: Server;
  readonly #route: string;

  constructor(server: Server, name: string) {
    this.name = name;
    this.#server = server;
    this.#route = workspaceRoute(name);
  }

  /** Runs a bash script. It resolves whatever the script's status. */
  async exec(script: string, options: ExecOptions = {}): Promise<ExecResult> {
    return this.#json('POST', '/exec', scriptDetails(script, options));
  }

  /** Runs a script, and gives its output as it comes, and last its result. Leaving the loop early stops it. */
  async *execStream(script: string, options: ExecOptions = {}): AsyncGenerator<ExecEvent, void> {
    yield* execEvents(await this.#send('POST', '/exec/stream', scriptDetails(script, options)));
  }

  /** Runs git with these arguments, which no shell expands, and returns its output. It rejects if git fails. */
  async git(args: readonly string[], options?: ExecOptions): Promise<string> {
    const result = await this.exec(`git ${args.map(quote).join(' ')}`, options);
    this.#warnIfNoUndo(result, 'git');
    if (result.exitCode === 0 && result.truncated) {
      throw new Error('git succeeded, but printed too much to return whole: use execStream', { cause: result });
    }
    if (result.exitCode === 0) return result.stdout;
    const reason = (result.stderr || result.stdout).trim();
    throw new Error(`git exited with ${result.exitCode}: ${reason}`, { cause: result });
  }

  /** Starts a script as a job, and returns its id. With no stdin, its input is what feedJob sends. */
  async startJob(script: string, options: ExecOptions = {}): Promise<number> {
    const started = await this.#json<Pick<ExecResult, 'id' | 'sessionLost'>>(
      'POST',
      '/jobs',
      scriptDetails(script, options),
    );
    if (started.sessionLost) {
      const message = `job ${started.id} of workspace ${this.name} began afresh: its session had ended`;
      process.emitWarning(message, { code: 'COMPUTERFS_SESSION_LOST' });
    }
    return started.id;
  }

  /** Lists the running jobs and the latest to end. */
  async jobs(options?: Abortable): Promise<Job[]> {
    return this.#json('GET', '/jobs', inQuery(options));
  }

  async job(id: number, options?: Abortable): Promise<Job> {
    return this.#json('GET', jobRoute(id), inQuery(options));
  }

  /** What a job has printed so far, from an offset on. */
  async jobOutput(id: number, options: Options<{ from?: number }> = {}): Promise<JobOutput> {
    const answer = await this.#send('GET', `${jobRoute(id)}/output`, inQuery(options));
    const bytes = new Uint8Array(await answer.bytes());
    const offset = Number(answer.headers['computerfs-offset']);
    const ended = answer.headers['computerfs-ended'] === 'true';
    return { bytes, dropped: offset - (options.from ?? 0), next: offset + bytes.length, ended };
  }

  /** Gives a job's output as it comes, until the job ends. Leaving the loop early leaves the job running. */
  async *followJob(id: number, options: Options<{ from?: number }> = {}): AsyncGenerator<FollowedOutput, void> {
    const headers = { accept: 'application/x-ndjson' };
    const open = (from: number) =>
      this.#send('GET', `${jobRoute(id)}/output`, { ...inQuery({ ...options, from, follow: true }), headers });
    yield* followOutput(open, options.from ?? 0);
  }

  /** Adds to a job's stdin. With close, that is then at its end. */
  async feedJob(id: number, input: string | Uint8Array, options?: Options<{ close?: boolean }>): Promise<void> {
    await this.#bytes('POST', `${jobRoute(id)}/input`, { ...inQuery(options), body: input });
  }

  /** Kills a job and all its processes, and resolves when it has ended. */
  async killJob(id: number, options?: Abortable): Promise<Job> {
    return this.#json('DELETE', jobRoute(id), inQuery(options));
  }

  /** Asks a server in the machine. Its answer is returned whatever the status, and a redirect is not followed. */
  async fetch(port: number, path = '/', request: PortRequest = {}): Promise<Response> {
    return responseFrom(await this.#send(request.method ?? 'GET', portRoute(port, path), portDetails(request)));
  }

  /** A URL at which a browser reaches one port, for expiresIn seconds. The server needs --preview-listen. */
  async preview(port: number, options?: Options<{ expiresIn?: number }>): Promise<Preview> {
    return this.#json('POST', `/previews/${escapeSegment(String(port))}`, inBody(options));
  }

  /** Where an MCP client finds this workspace's tools. The headers have this client's token. */
  async mcp(options: { session?: string } = {}): Promise<McpEndpoint> {
    const server = await this.#server.locate();
    const url = this.#url(server, `/mcp${formatQuery(options)}`);
    return { url, headers: { Authorization: `Bearer ${server.token}` } };
  }

  /** The review page, for a browser. Whoever has the URL has the token, so give one from createToken. */
  async reviewUrl(token: string): Promise<string> {
    return this.#url(await this.#server.locate(), `/ui/#token=${encodeURIComponent(token)}`);
  }

  /** Reads a file as UTF-8. */
  async readFile(path: string, options?: Abortable): Promise<string> {
    return this.#text('GET', pathRoute('/files', path), inQuery(options));
  }

  async readFileBuffer(path: string, options?: Abortable): Promise<Buffer> {
    return this.#bytes('GET', pathRoute('/files', path), inQuery(options));
  }

  /** Reads a file of any size. Read the stream to its end, or cancel it. */
  async readFileStream(path: string, options?: Abortable): Promise<ReadableStream<Uint8Array>> {
    return (await this.#send('GET', pathRoute('/files', path), inQuery(options))).stream();
  }

  /** Writes the whole file or nothing, and makes its directories. */
  async writeFile(path: string, content: Content, options?: Abortable): Promise<Edit> {
    // A last slash names a directory, so the server refuses it.
    const route = pathRoute('/files', path) + (/[^/]\/+\.?$/.test(path) ? '/' : '');
    return this.#edit(`write ${path}`, 'PUT', route, { ...inQuery(options), body: content });
  }

  /** With nofollow, it describes a symlink itself. */
  async stat(path: string, options?: Options<{ nofollow?: boolean }>): Promise<FileInfo> {
    return this.#json('GET', pathRoute('/stat', path), inQuery(options));
  }

  /** It rejects if the server cannot say. */
  async exists(path: string, options?: Options<{ nofollow?: boolean }>): Promise<boolean> {
    try {
      await this.stat(path, options);
      return true;
    } catch (error) {
      if (isAbsent(error)) return false;
      throw error;
    }
  }

  async readdir(path = '.', options?: Abortable): Promise<FileInfo[]> {
    return this.#json('GET', pathRoute('/dirs', path), inQuery(options));
  }

  async mkdir(path: string, options?: Options<{ recursive?: boolean }>): Promise<Edit> {
    return this.#edit(`mkdir ${path}`, 'PUT', pathRoute('/dirs', path), inQuery(options));
  }

  /** Removes a file or an empty directory, or with recursive any directory. */
  async rm(path: string, options?: Options<{ recursive?: boolean }>): Promise<Edit> {
    if (path === '') throw new TypeError('computerfs: rm needs a path');
    return this.#edit(`rm ${path}`, 'DELETE', pathRoute('/files', path), inQuery(options));
  }

  /** A tree, as tar. */
  async readArchive(path = '.', options?: Abortable): Promise<Archive> {
    const answer = await this.#send('GET', pathRoute('/archive', path), inQuery(options));
    return { tar: answer.stream(), leftOut: Number(answer.headers['computerfs-left-out'] ?? 0) };
  }

  /** Unpacks an uncompressed tar into a directory, as one command. */
  async writeArchive(path: string, tar: Exclude<Content, string>, options?: Abortable): Promise<Edit> {
    return this.#edit(`unpack ${path}`, 'PUT', pathRoute('/archive', path), { ...inQuery(options), body: tar });
  }

  /** Lists the commands, the latest first: 100 by default. */
  async log(options?: Options<{ limit?: number }>): Promise<Command[]> {
    return this.#json('GET', '/log', inQuery(options));
  }

  /** A unified diff of one command: by default the latest that changed something. */
  async diff(options: DiffOptions & { id?: number } = {}): Promise<string> {
    checkId(options.id);
    return this.#text('GET', '/diff', diffDetails(options));
  }

  /** Each line of a text file, with the command that wrote it. */
  async blame(path: string, options?: Abortable): Promise<Blame> {
    return this.#json('GET', pathRoute('/blame', path), inQuery(options));
  }

  /** Takes a command back. */
  async undo(options?: UndoOptions): Promise<Command> {
    checkId(options?.id);
    return this.#json('POST', '/undo', inBody(options));
  }

  async snapshots(options?: Abortable): Promise<Snapshot[]> {
    return this.#json('GET', '/snapshots', inQuery(options));
  }

  async createSnapshot(name: string, options?: Abortable): Promise<void> {
    await this.#bytes('PUT', snapshotRoute(name), inQuery(options));
  }

  async deleteSnapshot(name: string, options?: Abortable): Promise<void> {
    await this.#bytes('DELETE', snapshotRoute(name), inQuery(options));
  }

  /** Makes the files what they were. undo takes it back. */
  async restoreSnapshot(name: string, options?: Abortable): Promise<Command> {
    return this.#json('POST', `${snapshotRoute(name)}/restore`, inQuery(options));
  }

  /** A unified diff from a snapshot to another, or to the present. */
  async snapshotDiff(from: string, options: DiffOptions & { to?: string } = {}): Promise<string> {
    return this.#text('GET', `${snapshotRoute(from)}/diff`, diffDetails(options));
  }

  /** Its space and its grants. */
  async info(options?: Abortable): Promise<WorkspaceInfo> {
    return this.#json('GET', '', inQuery(options));
  }

  /** Sets which of the server's hosts and secrets it may use, and stops what it is running. It needs the operator's token. */
  async setGrants(grants: Options<Grants>): Promise<void> {
    await this.#bytes('PUT', '/grants', inBody(grants));
  }

  /** Makes a token that opens this workspace alone. It needs the operator's token. */
  async createToken(options: TokenOptions): Promise<Token> {
    return this.#json('POST', '/tokens', inBody(options));
  }

  /** Revokes all of this workspace's tokens. It needs the operator's token. */
  async revokeTokens(options?: Abortable): Promise<void> {
    await this.#bytes('DELETE', '/tokens', inQuery(options));
  }

  async #edit(description: string, method: string, route: string, details: Details): Promise<Edit> {
    const edit = await this.#json<Edit>(method, route, details);
    this.#warnIfNoUndo(edit, description);
    return edit;
  }

  /** Speaks for the calls whose callers seldom look at a result. */
  #warnIfNoUndo({ id, cannotUndo }: Outcome, description: string): void {
    if (!cannotUndo) return;
    const message = `command ${id} (${description}) cannot be undone: workspace ${this.name} has no room for its history`;
    process.emitWarning(message, { code: 'COMPUTERFS_CANNOT_UNDO' });
  }

  #url({ url }: RemoteOptions, route: string): string {
    if (url.startsWith('unix:')) throw new TypeError(`computerfs: that needs an http or https URL, not ${url}`);
    return url.replace(/\/$/, '') + this.#route + route;
  }

  #send(method: string, route: string, details: Details): Promise<Answer> {
    return send(this.#server, { method, path: this.#route + route, ...details });
  }

  async #bytes(method: string, route: string, details: Details): Promise<Buffer> {
    return (await this.#send(method, route, details)).bytes();
  }

  async #text(method: string, route: string, details: Details): Promise<string> {
    return (await this.#send(method, route, details)).text();
  }

  async #json<T>(method: string, route: string, details: Details): Promise<T> {
    return (await this.#send(method, route, details)).json();
  }
}

function scriptDetails(script: string, { cwd, ...options }: ExecOptions): Details {
  // With no cwd, a session stays in its own directory.
  return inBody({ ...options, script, cwd: cwd === undefined ? undefined : absolutePath(cwd) });
}

function diffDetails(given: DiffOptions): Details {
  checkIsObject(given);
  const { paths, ...options } = given;
  // A query cannot say "no path", so the server would take it for all.
  if (paths?.length === 0) throw new TypeError('computerfs: paths is empty: leave it out to see every change');
  return inQuery({ ...options, path: paths });
}

function jobRoute(id: number): string {
  return `/jobs/${escapeSegment(String(id))}`;
}

function snapshotRoute(name: string): string {
  return `/snapshots/${escapeSegment(name)}`;
}
