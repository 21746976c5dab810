import { createHash } from 'node:crypto';

/**
 * The name of the workspace for any id, whose file is NAME.db. An id of lower-case letters, digits, '_' and '-' is its
 * own name. Any other gains a dot and a hash, so no two ids share a file, even on a disk that ignores case.
 */
export function workspaceName(id: string): string {
  if (/^[a-z0-9][a-z0-9_-]{0,127}$/.test(id)) return id;
  const hint =
    id
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-')
      .slice(0, 64) ?? 'id';
  // UTF-8 would merge ids that differ only in a lone surrogate.
  return `${hint}.${createHash('sha256').update(id, 'utf16le').digest('hex').slice(0, 32)}`;
}

/** The path below which a workspace's routes are. */
export function workspaceRoute(name: string): string {
  // A pattern would take undefined for a name, and so give every caller with no id the same workspace.
  if (typeof name !== 'string' || !/^[\w-][\w.-]{0,127}$/.test(name)) {
    throw new TypeError(
      `computerfs: ${JSON.stringify(name)} is not a workspace's name, which has up to 128 letters, digits, ` +
        `'.', '_' and '-', with no '.' first. workspaceName(id) makes one from any string.`,
    );
  }
  return `/v1/workspaces/${name}`;
}
