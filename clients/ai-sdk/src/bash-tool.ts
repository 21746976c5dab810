import type { Workspace } from '@computerfs/client';
import type { SandboxOptions } from './session.js';

/** What createBashTool of the package bash-tool takes as its sandbox. */
export interface BashToolSandbox {
  executeCommand(command: string): Promise<{ stdout: string; stderr: string; exitCode: number }>;
  readFile(path: string): Promise<string>;
  writeFiles(files: { path: string; content: string | Uint8Array }[]): Promise<void>;
}

export function bashToolSandbox(workspace: Workspace, options: SandboxOptions = {}): BashToolSandbox {
  return {
    async executeCommand(command) {
      // The model is shown the whole result, so the list of changes is left out.
      const { stdout, stderr, exitCode } = await workspace.exec(command, options);
      return { stdout, stderr, exitCode };
    },
    readFile: (path) => workspace.readFile(path),
    async writeFiles(files) {
      for (const { path, content } of files) await workspace.writeFile(path, content);
    },
  };
}
