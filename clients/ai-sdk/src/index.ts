export { type BashToolSandbox, bashToolSandbox } from './bash-tool.js';
export { computerfsSandbox, type SandboxOptions } from './session.js';
