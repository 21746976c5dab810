import { type ExecOptions, isMissing, type Workspace } from '@computerfs/client';
import { isAbsent, refuseOtherOptions, removeFile } from '@computerfs/client/adapter';
import type { Experimental_SandboxSession as SandboxSession } from 'ai';
import { run, spawn } from './process.js';

/** What each command starts with. A process from spawn has no time limit. */
export type SandboxOptions = Pick<ExecOptions, 'env' | 'timeoutMs' | 'backend'>;

const description =
  'A durable workspace with bash and git. Commands and relative paths start in /workspace. ' +
  'Files last from one command to the next, but the directory and variables do not.';

/** The value for the AI SDK's experimental_sandbox. It names no session, so a cd does not carry over. */
export function computerfsSandbox(workspace: Workspace, options: SandboxOptions = {}): SandboxSession {
  refuseOtherOptions('computerfsSandbox', options, ['env', 'timeoutMs', 'backend']);

  function execOptions(given: { workingDirectory?: string; env?: Record<string, string>; abortSignal?: AbortSignal }) {
    return {
      ...options,
      cwd: given.workingDirectory,
      env: { ...options.env, ...given.env },
      signal: given.abortSignal,
    };
  }

  async function write({ path, content, abortSignal }: Parameters<SandboxSession['writeFile' | 'writeBinaryFile']>[0]) {
    await workspace.writeFile(path, content, { signal: abortSignal });
  }

  return {
    description,
    run: (given) => run(workspace, given.command, execOptions(given), given.maxOutputLength),
    spawn: ((given) =>
      spawn(workspace, given.command, execOptions(given), given.stdin === true)) as SandboxSession['spawn'],

    readFile: ({ path, abortSignal }) => orNull(workspace.readFileStream(path, { signal: abortSignal })),
    async readBinaryFile({ path, abortSignal }) {
      const bytes = await orNull(workspace.readFileBuffer(path, { signal: abortSignal }));
      return bytes && new Uint8Array(bytes);
    },
    async readTextFile({ path, encoding, startLine, endLine, abortSignal }) {
      const bytes = await orNull(workspace.readFileBuffer(path, { signal: abortSignal }));
      return bytes && pickLines(decode(bytes, encoding), startLine, endLine);
    },

    writeFile: write,
    writeBinaryFile: write,
    async writeTextFile({ content, encoding = 'utf-8', ...rest }) {
      if (!Buffer.isEncoding(encoding)) throw new TypeError(`computerfs cannot write the encoding ${encoding}`);
      await write({ ...rest, content: Buffer.from(content, encoding) });
    },

    async stat({ path, abortSignal }) {
      const info = await orNull(workspace.stat(path, { signal: abortSignal }));
      if (!info) return null;
      return { type: info.type === 'file' || info.type === 'directory' ? info.type : 'other', size: info.size };
    },
    async listDirectory({ path, abortSignal }) {
      try {
        const entries = await workspace.readdir(path, { signal: abortSignal });
        return entries.map(({ name, type }) => ({ name, type: type === 'special' ? 'other' : type }));
      } catch (error) {
        if (isMissing(error)) return null;
        throw error;
      }
    },
    async deleteFile({ path, abortSignal }) {
      return (await orNull(removeFile(workspace, path, { signal: abortSignal }))) !== null;
    },
  };
}

/** Gives null if nothing is at the path, as when it leads through a file. */
async function orNull<T>(answer: Promise<T>): Promise<T | null> {
  try {
    return await answer;
  } catch (error) {
    if (isAbsent(error)) return null;
    throw error;
  }
}

/** Node's own encodings come first, so that what writeTextFile wrote reads back the same. */
function decode(bytes: Buffer, encoding = 'utf-8'): string {
  return Buffer.isEncoding(encoding) ? bytes.toString(encoding) : new TextDecoder(encoding).decode(bytes);
}

/** As in the SDK's own sandboxes, a range leaves out the end of its last line. */
function pickLines(text: string, startLine = 1, endLine = Number.POSITIVE_INFINITY): string {
  // Lines and their ends take turns.
  const parts = text.split(/(\r?\n)/);
  return parts.slice(2 * (Math.max(startLine, 1) - 1), Math.max(2 * endLine - 1, 0)).join('');
}
