import { absolutePath, quote, type Workspace, workspaceRoot } from '@computerfs/client';
import { applyDiff, type Editor } from '@openai/agents-core';

/** Refuses what is not UTF-8, since writing it back would change bytes that the patch does not name. */
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The editor for applyPatchTool. Relative paths start at root. */
export function computerfsEditor(workspace: Workspace, root = workspaceRoot): Editor {
  const resolve = (path: string) => absolutePath(path, absolutePath(root));

  async function refuseExisting(path: string) {
    if (await workspace.exists(resolve(path), { nofollow: true })) throw new Error(`${path} already exists`);
  }

  /** mv keeps the file's mode. Every server has the embedded shell. */
  async function move(source: string, target: string) {
    const parent = target.slice(0, target.lastIndexOf('/') + 1);
    const script = `mkdir -p ${quote(parent)} && mv -T ${quote(source)} ${quote(target)}`;
    const { exitCode, stderr } = await workspace.exec(script, { backend: 'shell' });
    if (exitCode !== 0) throw new Error(stderr.trim());
  }

  return {
    async createFile({ path, diff }) {
      await refuseExisting(path);
      await workspace.writeFile(resolve(path), applyDiff('', diff, 'create'));
      return { output: `Created ${path}` };
    },
    async updateFile({ path, diff, moveTo = path }) {
      const source = resolve(path);
      const target = resolve(moveTo);
      const patched = applyDiff(decoder.decode(await workspace.readFileBuffer(source)), diff);
      if (target !== source) {
        await refuseExisting(moveTo);
        await move(source, target);
      }
      await workspace.writeFile(target, patched);
      return { output: `Updated ${moveTo}` };
    },
    async deleteFile({ path }) {
      await workspace.rm(resolve(path));
      return { output: `Deleted ${path}` };
    },
  };
}
