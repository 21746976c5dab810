import { openAsBlob } from 'node:fs';
import { lstat, readdir, realpath } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import type { Workspace } from '@computerfs/client';
import { changeFiles, pathWord } from '@computerfs/client/adapter';
import { type Entry, type Manifest, Permissions, SandboxUnsupportedFeatureError } from '@openai/agents-core/sandbox';

export function unsupported(feature: string): Error {
  return new SandboxUnsupportedFeatureError(`computerfs does not support ${feature}`);
}

/** Refuses what cannot be honoured, before anything is written. */
export function checkManifest(manifest: Manifest): void {
  for (const name of ['users', 'groups', 'extraPathGrants'] as const) {
    if (manifest[name].length > 0) throw unsupported(`a manifest's ${name}`);
  }
  for (const { logicalPath, entry } of manifest.iterEntries()) checkEntry(logicalPath, entry);
}

function checkEntry(path: string, entry: Entry): void {
  if (!['file', 'dir', 'local_file', 'local_dir'].includes(entry.type)) {
    throw unsupported(`an entry of the type ${entry.type}, at ${path}`);
  }
  if (entry.ephemeral) throw unsupported(`an ephemeral entry, at ${path}: every file is kept`);
  if (entry.group) throw unsupported(`an entry's group, at ${path}`);
}

/** Writes a manifest's entries into a workspace. */
export class EntryWriter {
  readonly #workspace: Workspace;
  readonly #overwrite: boolean;

  /** Without overwrite it writes only what is missing, and so keeps the work of earlier runs. */
  constructor(workspace: Workspace, { overwrite }: { overwrite: boolean }) {
    this.#workspace = workspace;
    this.#overwrite = overwrite;
  }

  async write(path: string, entry: Entry): Promise<void> {
    checkEntry(path, entry);
    const mode = entry.permissions === undefined ? undefined : new Permissions(entry.permissions).toMode() & 0o7777;
    if (entry.type === 'file') await this.#writeFile(path, entry.content, mode);
    if (entry.type === 'local_file' || entry.type === 'local_dir')
      await this.#copy(await confine(entry.src), path, mode);
    if (entry.type === 'dir') {
      await this.#makeDirectory(path, mode);
      for (const [name, child] of Object.entries(entry.children ?? {})) await this.write(`${path}/${name}`, child);
    }
  }

  async #copy(source: string, path: string, mode?: number): Promise<void> {
    const info = await lstat(source);
    if (info.isFile()) {
      await this.#writeFile(path, await openAsBlob(source), mode ?? (info.mode & 0o100 ? 0o755 : undefined));
      return;
    }
    if (!info.isDirectory()) throw unsupported(`copying ${source}, which is neither a file nor a directory`);
    await this.#makeDirectory(path, mode);
    for (const name of await readdir(source)) await this.#copy(join(source, name), `${path}/${name}`);
  }

  async #writeFile(path: string, content: string | Uint8Array | Blob, mode?: number): Promise<void> {
    if (!this.#overwrite && (await this.#workspace.exists(path, { nofollow: true }))) return;
    await this.#workspace.writeFile(path, content);
    await this.#setMode(path, mode);
  }

  async #makeDirectory(path: string, mode?: number): Promise<void> {
    if (await this.#workspace.exists(path)) return;
    await this.#workspace.mkdir(path, { recursive: true });
    await this.#setMode(path, mode);
  }

  async #setMode(path: string, mode?: number): Promise<void> {
    if (mode === undefined) return;
    await changeFiles(this.#workspace, `chmod ${mode.toString(8)} ${pathWord(path)}`);
  }
}

/** As with the SDK's own clients, a manifest reads the host only below the current directory. */
async function confine(source: string): Promise<string> {
  const real = await realpath(source);
  const within = relative(await realpath('.'), real);
  if (within.split(sep)[0] === '..' || isAbsolute(within)) {
    throw unsupported(`the local source ${source}, which is outside the current directory`);
  }
  return real;
}
