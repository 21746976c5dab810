import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import { Code } from '../code/code.tsx';
import type { Line } from '../code/rows.ts';
import { useResource } from '../data/resource.ts';
import type { ChangedFile, FileDiff } from '../data/types.ts';
import { useNearness } from '../parts/chunks.tsx';
import { sentence } from '../parts/format.ts';
import { Icon } from '../parts/icon.tsx';
import { Waiting } from '../parts/states.tsx';
import { Path } from '../parts/text.tsx';
import { notesOn } from './describe.ts';

/** What a view adds to the card of a file. */
export interface CardParts {
  /** It is undefined for a change that has no diff. */
  diffUrl: string | undefined;
  /** It says that the diff can change while its URL stays the same. */
  isLive?: boolean;
  leading?: ComponentChildren;
  actions?: ComponentChildren;
  notes?: ComponentChildren;
}

interface Props extends CardParts {
  file: ChangedFile;
  isOpen: boolean;
  onToggle: () => void;
}

function diffGutter(line: Line) {
  return (
    <>
      <span class="number old" data-number={line.sign === '+' ? '' : line.oldNumber} />
      <span class="number" data-number={line.sign === '-' ? '' : line.newNumber} />
      <span class="sign">{line.sign}</span>
    </>
  );
}

function DiffBody({ path, diff }: { path: string; diff: FileDiff }) {
  const notes = notesOn(diff);
  return (
    <>
      {notes.length > 0 && <p class="file-note">{notes.map((note) => sentence(note)).join(' ')}</p>}
      {diff.rows.length > 0 && <Code path={path} content={diff} gutter={diffGutter} isDiff />}
    </>
  );
}

export function FileCard({ file, isOpen, onToggle, diffUrl, isLive, leading, actions, notes }: Props) {
  const element = useRef<HTMLElement>(null);
  const { isNear, wasNear } = useNearness(element);
  const { data, url, problem } = useResource<FileDiff>(isOpen && wasNear ? diffUrl : undefined, {
    live: isLive === true && isNear,
    keep: true,
  });
  // A closed card keeps its counts, but never those of another version.
  const diff = url === diffUrl ? data : undefined;
  return (
    <article ref={element} class="card">
      <header>
        {leading}
        <button type="button" class="toggle" aria-expanded={isOpen} disabled={!diffUrl} onClick={onToggle}>
          <Icon name={diffUrl ? 'chevron' : file.kind === 'commits' ? 'branch' : 'warning'} />
          <span class="names">
            {file.from !== undefined && [<Path key="from">{file.from}</Path>, ' → ']}
            <Path>{file.path}</Path>
          </span>
        </button>
        <span class="counts">
          {diff && diff.added > 0 && <ins>+{diff.added.toLocaleString('en')}</ins>}
          {diff && diff.removed > 0 && <del>−{diff.removed.toLocaleString('en')}</del>}
        </span>
        <span class={`tag ${file.kind}`}>{file.kind}</span>
        {actions}
      </header>
      {notes}
      {isOpen &&
        diffUrl &&
        (diff ? <DiffBody path={file.path} diff={diff} /> : <Waiting what="this diff" problem={problem} />)}
    </article>
  );
}
