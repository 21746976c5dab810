import { useMemo, useState } from 'preact/hooks';
import type { ChangedFile } from '../data/types.ts';
import { Button } from '../parts/button.tsx';
import { Chunks } from '../parts/chunks.tsx';
import { count } from '../parts/format.ts';
import { Search } from '../parts/search.tsx';
import { Notice } from '../parts/states.tsx';
import { type CardParts, FileCard } from './file-card.tsx';

/** A longer list starts collapsed, which gives an overview. */
const mostOpened = 30;
const closedHeight = 48;

/** Names a file's two sides for a call that gives its diff. */
export function sidesOf(file: ChangedFile): { before?: string; after?: string } {
  return {
    before: file.kind === 'added' ? undefined : (file.from ?? file.path),
    after: file.kind === 'deleted' ? undefined : file.path,
  };
}

export function matching<T extends ChangedFile>(files: T[], filter: string): T[] {
  const wanted = filter.toLowerCase();
  return files.filter((file) => `${file.path}\0${file.from ?? ''}`.toLowerCase().includes(wanted));
}

interface Props<T> {
  files: T[];
  unlisted?: number;
  filter: string;
  onFilter: (filter: string) => void;
  partsOf: (file: T) => CardParts;
}

export function ChangeList<T extends ChangedFile>({ files, unlisted = 0, filter, onFilter, partsOf }: Props<T>) {
  const [showsGitData, setShowsGitData] = useState(false);
  const [areAllOpen, setAllOpen] = useState<boolean | undefined>(undefined);
  const [choices, setChoices] = useState<ReadonlyMap<string, boolean>>(new Map());
  const found = useMemo(() => matching(files, filter), [files, filter]);
  const shown = useMemo(() => found.filter((file) => showsGitData || !file.isGitData), [found, showsGitData]);
  // An undo takes them all, whatever the filter hides.
  const total = useMemo(() => files.filter((file) => showsGitData || !file.isGitData).length, [files, showsGitData]);
  const part = shown.length < total ? `${shown.length.toLocaleString('en')} of ` : '';
  const opensAll = areAllOpen ?? shown.length <= mostOpened;

  function toggleAll() {
    setAllOpen(!opensAll);
    setChoices(new Map());
  }

  function card(file: T) {
    const key = `${file.kind === 'deleted'} ${file.path}`;
    const isOpen = choices.get(key) ?? opensAll;
    const onToggle = () => setChoices(new Map([...choices, [key, !isOpen]]));
    return <FileCard key={key} file={file} isOpen={isOpen} onToggle={onToggle} {...partsOf(file)} />;
  }

  return (
    <div class="changes">
      <div class="toolbar">
        <h2>{part + count(total, 'file')}</h2>
        {(files.length > 1 || filter !== '') && <Search label="Filter by path" value={filter} onChange={onFilter} />}
        {shown.length > 1 && (
          <Button tone="quiet" onClick={toggleAll}>
            {opensAll ? 'Collapse all' : 'Expand all'}
          </Button>
        )}
      </div>
      {unlisted > 0 && (
        <Notice isWarning>{count(unlisted, 'more change does', 'more changes do')} not fit in this list.</Notice>
      )}
      {found.length === 0 && filter !== '' && <Notice>No changed path has that in it.</Notice>}
      <Chunks items={shown} size={50} itemHeight={opensAll ? 3 * closedHeight : closedHeight}>
        {(some) => some.map(card)}
      </Chunks>
      {found.length > shown.length && (
        <Button tone="quiet" icon="unfold" onClick={() => setShowsGitData(true)}>
          Show {count(found.length - shown.length, 'change')} to git’s own data
        </Button>
      )}
    </div>
  );
}
