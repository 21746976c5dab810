import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { asProblem } from '../data/client.ts';
import { post } from '../data/connection.ts';
import { link } from '../data/route.ts';
import type { Command, Conflict } from '../data/types.ts';
import { Dialog } from '../parts/dialog.tsx';
import { count, shortPath } from '../parts/format.ts';
import { Path, plain, Script } from '../parts/text.tsx';
import { toast } from '../parts/toast.tsx';

interface Refusal {
  id: number;
  path: string | undefined;
  conflicts: Conflict[];
  total: number;
}

async function requestUndo(id: number, path: string | undefined, force: boolean): Promise<void> {
  const undo = await post<Command>('undo', { id, path, force });
  const done = path === undefined ? `Undid command ${id}.` : `Undid the change to ${plain(shortPath(path))}.`;
  const isFinal = undo.changeCount !== 0 && !undo.kept;
  toast({
    message: isFinal ? `${done} The workspace had no room to keep a way back.` : done,
    isWarning: isFinal,
    link: { label: 'Show', href: link('timeline', { id: undo.id }) },
  });
}

function ConflictItem({ conflict }: { conflict: Conflict }) {
  const more = conflict.commandCount - conflict.commands.length;
  return (
    <li>
      <Path>{conflict.path}</Path>
      {conflict.commands.map((command) => (
        <a key={command.id} href={link('timeline', { id: command.id, file: conflict.path })}>
          <span class="id">#{command.id}</span>
          <Script>{command.script}</Script>
        </a>
      ))}
      {more > 0 && <p>and {count(more, 'earlier command')}</p>}
      {conflict.commandCount === 0 && (
        <p>No later command in the log did it. It was changed through a mount, or by a command that ran alongside.</p>
      )}
    </li>
  );
}

function ConflictDialog({ refusal, onClose }: { refusal: Refusal; onClose: () => void }) {
  const { id, path, conflicts, total } = refusal;
  return (
    <Dialog
      title="Later work is in the way"
      onClose={onClose}
      action={{ label: 'Undo anyway', tone: 'danger', run: () => requestUndo(id, path, true) }}
    >
      <p>
        Nothing was undone. Since command {id}, {count(total, 'path has', 'paths have')} changed again:
      </p>
      <ul class="conflicts">
        {conflicts.map((conflict) => (
          <ConflictItem key={conflict.path} conflict={conflict} />
        ))}
        {total > conflicts.length && <li>and {count(total - conflicts.length, 'more path')}</li>}
      </ul>
      <p>
        Undo that work first, starting with the latest. Or undo anyway, which overwrites it. You can take that back too.
      </p>
    </Dialog>
  );
}

/** Gives a way to undo a command or one path of it, and the dialog that explains a conflict. */
export function useUndo(): { undo: (id: number, path?: string) => Promise<void>; dialog: ComponentChildren } {
  const [refusal, setRefusal] = useState<Refusal | undefined>(undefined);

  async function undo(id: number, path?: string) {
    try {
      await requestUndo(id, path, false);
    } catch (error) {
      const { conflicts, conflictCount = 0 } = asProblem(error).body;
      if (!conflicts) {
        throw error;
      }
      setRefusal({ id, path, conflicts, total: conflictCount });
    }
  }

  return { undo, dialog: refusal && <ConflictDialog refusal={refusal} onClose={() => setRefusal(undefined)} /> };
}
