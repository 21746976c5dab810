// What the server takes and gives. A test holds these to the schemas of its openapi.json.

export interface Abortable {
  /** Aborting hangs up, and the call rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** What can be uploaded. A Blob, a Node stream and a web stream are sent as they are read. */
export type Content = string | Uint8Array | Blob | AsyncIterable<Uint8Array>;

export type Backend = 'shell' | 'linux';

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
  backend?: Backend;
  /** Aborting stops the script. A job that has started goes on. */
  signal?: AbortSignal;
}

/** What every command answers with. */
export interface Outcome {
  /** Its id in the log, for diff and undo. */
  id: number;
  /** Up to 10,000 of changeCount, with deletions picked first. */
  changes: Change[];
  /** It is -1 if the changes are not known. */
  changeCount: number;
  /** It changed files, and there was no room for its history. */
  cannotUndo?: boolean;
}

export interface ExecResult extends Outcome {
  stdout: string;
  stderr: string;
  exitCode: number;
  /** The middle of a stream was cut, past 8 MiB. */
  truncated: boolean;
  /** It left processes running, which are this job. */
  job?: number;
  /** Its session had ended, and began again. */
  sessionLost?: boolean;
}

export interface Edit extends Outcome {
  /** The absolute path that was changed. */
  path: string;
  /** What of an archive was not unpacked, and why. */
  leftOut?: Note[];
  /** What became of the branches and tags of an archive's repositories. */
  references?: Note[];
}

export interface Note {
  path: string;
  text: string;
}

export interface Archive {
  /** Uncompressed. Read it to its end, or cancel it. */
  tar: ReadableStream<Uint8Array>;
  /** How many paths it lacks, such as git hooks that a script wrote. */
  leftOut: number;
}

/** A piece of what a script printed. It may begin or end inside a character. */
export interface Output {
  type: 'stdout' | 'stderr';
  bytes: Uint8Array;
}

export type ExecEvent = Output | { type: 'result'; result: ExecResult };

/** A command that outlives its call. Its id, state and exitCode are as in the log. */
export interface Job {
  id: number;
  time: string;
  script: string;
  backend: string;
  session?: string;
  /** The command that left it running. */
  leftBy?: number;
  /** 'killed' says that its server or worker died. One that killJob ended is 'finished', with exitCode 137. */
  state: Command['state'];
  exitCode: number | null;
  durationMs: number;
  /** All that it has printed, in bytes. Absent once none is kept. */
  outputSize?: number;
  /** A list of jobs leaves these out. */
  changes?: Change[];
  changeCount: number;
  cannotUndo?: boolean;
  /** It left processes running, which are this job. */
  job?: number;
  /** Why computerfs itself could not go on. */
  error?: string;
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

export interface FollowedOutput extends Output {
  /** The bytes before these that are no longer kept, since the reader fell 1 MiB behind. */
  dropped: number;
  /** The offset at which to read on. */
  next: number;
}

/** An entry of the log. */
export interface Command extends Outcome {
  time: string;
  script: string;
  cwd: string;
  backend: string;
  state: 'running' | 'finished' | 'killed';
  exitCode: number | null;
  durationMs: number;
  /** It can still be shown and undone. */
  kept: boolean;
  /** In the answer to an undo with no id: later commands that only added to caches in $HOME. */
  passedOver?: number[];
  undoes?: number;
  /** An undo took back only some paths of its command. */
  partial?: boolean;
  undoneBy?: number;
}

export interface Blame {
  /** Each id is that of the command which wrote the line, or 0 if no kept command did. */
  lines: { id: number; text: string }[];
  commands: Command[];
}

export interface DiffOptions extends Abortable {
  /** Keeps to the changes at and below these. */
  paths?: readonly string[];
  /** Gives only the count of changed lines in each file. */
  stat?: boolean;
  /** Where names start. The default is the git checkout that has the changes, or /workspace. */
  root?: string;
}

export interface UndoOptions extends Abortable {
  /** The default is the latest command that changed something and is not undone. */
  id?: number;
  /** Overwrites later changes that are in the way. */
  force?: boolean;
  /** Takes back only the changes at and below these. */
  paths?: readonly string[];
}

export interface Snapshot {
  name: string;
  created: string;
}

export interface FileInfo {
  name: string;
  type: 'file' | 'directory' | 'symlink' | 'special';
  size: number;
  /** The permission bits. */
  mode: number;
  modified: string;
}

export interface Preview {
  url: string;
  expires: string;
}

export interface PortRequest extends Abortable {
  method?: string;
  headers?: Record<string, string>;
  body?: Content;
}

/** What an MCP client needs for its streamable HTTP transport. */
export interface McpEndpoint {
  url: string;
  headers: Record<string, string>;
}

/** The part of the server's --allow-host and --secret that a workspace may use. null is all of it. */
export interface Grants {
  hosts: readonly string[] | null;
  secrets: readonly string[] | null;
}

export interface CreateOptions extends Abortable {
  /** The workspace to copy. */
  from?: string;
  /** Copies that snapshot of it, and not its present files. */
  snapshot?: string;
  /** Its cap, in bytes or as '5GB'. */
  quota?: number | string;
  /** As in Grants. The default is what the copied workspace has, or all. */
  hosts?: readonly string[];
  secrets?: readonly string[];
}

export interface WorkspaceInfo {
  name: string;
  /** Its file, on the server that holds it. */
  path: string;
  formatVersion: number;
  quotaBytes: number;
  usedBytes: number;
  liveBytes: number;
  historyBytes: number;
  snapshotBytes: number;
  files: number;
  directories: number;
  /** What its scripts may reach. */
  hosts: string[];
  /** The names of what they may send. */
  secrets: string[];
}

export interface ListOptions extends Abortable {
  prefix?: string;
  /** Starts after this name. */
  after?: string;
  /** The size of a page. */
  limit?: number;
}

export interface WorkspacePage {
  workspaces: { name: string; modified: string }[];
  /** The next page's `after`. The last page has none. */
  next?: string;
}

export interface TokenOptions extends Abortable {
  /** A reader runs no script. */
  access: 'read' | 'write';
  /** In seconds. The default is an hour. */
  expiresIn?: number;
}

export interface Token {
  token: string;
  expires: string;
}
