// The server's answers. In any string, a lone surrogate U+DC80 to U+DCFF is a byte that is not UTF-8.

export interface WorkspaceState {
  name: string;
  revision: string;
  readOnly: boolean;
  canExport: boolean;
}

export interface Command {
  id: number;
  script: string;
  dir: string;
  backend: string;
  started: string;
  durationMs: number;
  state: 'running' | 'finished' | 'killed';
  status: number;
  /** It is -1 if the changes could not be followed. */
  changeCount: number;
  fileCount: number;
  deleted: number;
  firstPath: string;
  kept: boolean;
  undoes: number;
  undoneBy: number;
  isJob: boolean;
  canStop: boolean;
}

export type ChangeKind = 'added' | 'modified' | 'deleted' | 'renamed' | 'merged' | 'commits' | 'blocked';

export interface ChangedFile {
  path: string;
  kind: ChangeKind;
  from?: string;
  isGitData?: boolean;
}

export interface Changes {
  files: ChangedFile[];
  unlisted: number;
}

export interface FileInfo {
  type: 'text' | 'binary' | 'huge' | 'unstored' | 'symlink' | 'directory' | 'special';
  mode: string;
  size: number;
}

/** Each row starts with a sign, which code/rows.ts reads. */
export interface Rows {
  rows: string[];
  unshown: number;
}

export interface FileDiff extends Rows {
  before: FileInfo | null;
  after: FileInfo | null;
  same: boolean;
  added: number;
  removed: number;
}

export interface FileContent extends FileInfo, Rows {
  modified: string;
  writers?: number[];
  commands?: Command[];
}

export interface DirectoryEntry {
  name: string;
  type: 'file' | 'directory' | 'symlink' | 'special';
}

export interface Snapshot {
  name: string;
  created: string;
}

export interface Note {
  path: string;
  text: string;
}

export interface PendingFile extends ChangedFile {
  key: string;
  conflict?: string;
  isHook?: boolean;
  references?: string[];
}

export interface PendingPair {
  key: string;
  path: string;
  hostPath: string;
  error?: string;
  files: PendingFile[];
  leftOut: Note[];
  leftOutCount: number;
}

export interface Conflict {
  path: string;
  commands: Command[];
  commandCount: number;
}

export interface ProblemBody {
  error: string;
  conflicts?: Conflict[];
  conflictCount?: number;
}
