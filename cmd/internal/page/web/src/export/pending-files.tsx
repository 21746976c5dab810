import { useMemo, useState } from 'preact/hooks';
import { ChangeList, matching } from '../changes/change-list.tsx';
import type { CardParts } from '../changes/file-card.tsx';
import { callUrl } from '../data/client.ts';
import type { PendingFile, PendingPair } from '../data/types.ts';
import { Button } from '../parts/button.tsx';
import { count, sentence } from '../parts/format.ts';
import { Notice } from '../parts/states.tsx';
import { plain, Text } from '../parts/text.tsx';
import { ExportDialog } from './export-dialog.tsx';

function Notes({ file }: { file: PendingFile }) {
  const way = file.kind === 'blocked' ? 'Move that away to export this.' : 'Exporting it overwrites your version.';
  return (
    <>
      {file.conflict && (
        <Notice isWarning>
          <strong>Conflict.</strong> <Text>{sentence(file.conflict)}</Text> {way}
        </Notice>
      )}
      {file.isHook && <Notice isWarning>Your git runs this file as a hook, so read it first.</Notice>}
      {file.kind === 'merged' && <p class="file-note">You changed other lines of this file, and those stay.</p>}
      {file.references?.map((reference) => (
        <p key={reference} class="file-note">
          <Text>{reference}</Text>
        </p>
      ))}
    </>
  );
}

export function PendingFiles({ pair }: { pair: PendingPair }) {
  // A key stands for one version, so a file that changes again loses its tick.
  const [keys, setKeys] = useState<ReadonlySet<string>>(new Set());
  const [filter, setFilter] = useState('');
  const [asked, setAsked] = useState<PendingFile[] | undefined>(undefined);
  const ticked = useMemo(() => pair.files.filter((file) => keys.has(file.key)), [pair, keys]);
  // A conflict is ticked only by itself.
  const safe = useMemo(() => matching(pair.files, filter).filter((file) => !file.conflict), [pair, filter]);
  const areAllTicked = safe.length > 0 && safe.every((file) => keys.has(file.key));

  function tick(files: PendingFile[], isOn: boolean) {
    const next = new Set(keys);
    for (const file of files) {
      next[isOn ? 'add' : 'delete'](file.key);
    }
    setKeys(next);
  }

  const partsOf = (file: PendingFile): CardParts => ({
    diffUrl:
      file.kind === 'commits' || file.kind === 'blocked' ? undefined : callUrl('pending-diff', { key: file.key }),
    leading: (
      <label class="tick">
        <input
          type="checkbox"
          aria-label={`Export ${plain(file.path)}`}
          disabled={file.kind === 'blocked'}
          checked={keys.has(file.key)}
          onChange={(event) => tick([file], event.currentTarget.checked)}
        />
      </label>
    ),
    notes: <Notes file={file} />,
  });

  const hasConflicts = pair.files.some((file) => file.conflict);
  return (
    <>
      <div class="action-bar">
        <label>
          <input type="checkbox" checked={areAllTicked} onChange={(event) => tick(safe, event.currentTarget.checked)} />
          {`Tick all${filter ? ' that match' : ''}${hasConflicts ? ' but conflicts' : ''}`}
        </label>
        <Button tone="primary" icon="export" disabled={ticked.length === 0} onClick={() => setAsked(ticked)}>
          {ticked.length === 0 ? 'Export' : `Export ${count(ticked.length, 'change')}`}
        </Button>
      </div>
      <ChangeList files={pair.files} filter={filter} onFilter={setFilter} partsOf={partsOf} />
      {asked && <ExportDialog pair={pair} files={asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}
