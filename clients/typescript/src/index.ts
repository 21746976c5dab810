export { Computerfs, type ComputerfsOptions } from './client.js';
export { ComputerfsError, ConnectionError, isMissing, type Ran } from './errors.js';
export type { RemoteOptions } from './http.js';
export type { LocalOptions } from './local.js';
export { workspaceName } from './name.js';
export { absolutePath, quote, workspaceRoot } from './paths.js';
export type * from './types.js';
export type { Workspace } from './workspace.js';
