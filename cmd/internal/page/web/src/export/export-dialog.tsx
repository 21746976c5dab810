import { post } from '../data/connection.ts';
import type { Note, PendingFile, PendingPair } from '../data/types.ts';
import { Dialog } from '../parts/dialog.tsx';
import { count } from '../parts/format.ts';
import { Notice } from '../parts/states.tsx';
import { plain, Text } from '../parts/text.tsx';
import { toast } from '../parts/toast.tsx';

interface Props {
  pair: PendingPair;
  files: PendingFile[];
  onClose: () => void;
}

export function ExportDialog({ pair, files, onClose }: Props) {
  const conflicts = files.filter((file) => file.conflict).length;
  const deletions = files.filter((file) => file.kind === 'deleted').length;
  const changes = count(files.length, 'change');

  async function run() {
    const { references, warnings } = await post<{ references: Note[]; warnings: string[] }>(
      'export',
      { force: conflicts > 0 },
      { pair: pair.key, files: files.map((file) => file.key) },
    );
    const remarks = [...references.map((note) => note.text), ...warnings].map(plain);
    toast({ message: [`Exported ${changes}.`, ...remarks].join('\n'), isWarning: warnings.length > 0 });
  }

  const action = conflicts > 0 ? ({ label: 'Overwrite and export', tone: 'danger' } as const) : undefined;
  return (
    <Dialog
      title={`Export ${changes}?`}
      onClose={onClose}
      action={{ label: 'Export', tone: 'primary', run, ...action }}
    >
      <p>
        This writes to your own files in{' '}
        <code>
          <Text>{pair.hostPath}</Text>
        </code>
        {deletions > 0 && `, and deletes ${deletions.toLocaleString('en')} of them`}. An export cannot be undone.
      </p>
      {conflicts > 0 && <Notice isWarning>Your own changes to {count(conflicts, 'file')} will be lost.</Notice>}
    </Dialog>
  );
}
