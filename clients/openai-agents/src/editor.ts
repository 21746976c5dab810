import { absolutePath, type Workspace, workspaceRoot } from '@computerfs/client';
import { changeFiles, makeParent, pathWord, removeFile } from '@computerfs/client/adapter';
import { applyDiff, type Editor } from '@openai/agents-core';

/** Refuses what is not UTF-8, since writing it back would change bytes that the patch does not name. */
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The editor for applyPatchTool. Relative paths start at root. */
export function computerfsEditor(workspace: Workspace, root = workspaceRoot): Editor {
  const resolve = (path: string) => absolutePath(path, absolutePath(root));

  async function refuseExisting(path: string) {
    if (await workspace.exists(resolve(path), { nofollow: true })) throw new Error(`${path} already exists`);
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
        // mv keeps the file's mode.
        await changeFiles(workspace, `${makeParent(target)} && mv -T ${pathWord(source)} ${pathWord(target)}`);
      }
      await workspace.writeFile(target, patched);
      return { output: `Updated ${moveTo}` };
    },
    async deleteFile({ path }) {
      await removeFile(workspace, resolve(path));
      return { output: `Deleted ${path}` };
    },
  };
}
