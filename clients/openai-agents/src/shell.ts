import type { ExecOptions, Workspace } from '@computerfs/client';
import { defaultTimeoutMs, hasTimedOut } from '@computerfs/client/adapter';
import type { Shell, ShellOutputResult } from '@openai/agents-core';

/** What each command starts with. With a session, the directory and variables carry over. */
export type ShellOptions = Omit<ExecOptions, 'stdin'>;

/** The shell for shellTool. It runs an action's commands in turn, and stops at one that times out. */
export function computerfsShell(workspace: Workspace, options: ShellOptions = {}): Shell {
  return {
    async run({ commands, timeoutMs: asked, maxOutputLength }) {
      const timeoutMs = asked || options.timeoutMs || defaultTimeoutMs;
      const output: ShellOutputResult[] = [];
      for (const command of commands) {
        const started = Date.now();
        const { stdout, stderr, exitCode } = await workspace.exec(command, { ...options, timeoutMs });
        const timedOut = hasTimedOut(exitCode, Date.now() - started, timeoutMs);
        output.push({ stdout, stderr, outcome: timedOut ? { type: 'timeout' } : { type: 'exit', exitCode } });
        if (timedOut) break;
      }
      // The model's API cuts the output to this length.
      return { output, maxOutputLength };
    },
  };
}
