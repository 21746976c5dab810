export { ComputerfsFilesystem } from './filesystem.js';
export { ComputerfsSandbox, type ComputerfsSandboxOptions } from './sandbox.js';
