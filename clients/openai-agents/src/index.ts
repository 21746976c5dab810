export { ComputerfsSandboxClient } from './client.js';
export { computerfsEditor } from './editor.js';
export type { ComputerfsSession, ComputerfsSessionState } from './session.js';
export { computerfsShell, type ShellOptions } from './shell.js';
