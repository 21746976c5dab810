import { useEffect, useState } from 'preact/hooks';
import { callUrl } from '../data/client.ts';
import { post, useCanWrite } from '../data/connection.ts';
import { useResource } from '../data/resource.ts';
import { adjust, type Route } from '../data/route.ts';
import type { Snapshot } from '../data/types.ts';
import { shortTime } from '../parts/format.ts';
import { Icon } from '../parts/icon.tsx';
import { List } from '../parts/list.tsx';
import { isNarrow, Panes } from '../parts/panes.tsx';
import { Empty, Waiting } from '../parts/states.tsx';
import { plain, Text } from '../parts/text.tsx';
import { toast, toastFailure } from '../parts/toast.tsx';
import { SnapshotDetail } from './snapshot-detail.tsx';

function nameForNow(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace('T', '-').replaceAll(':', '');
}

function TakeSnapshot() {
  const [typed, setTyped] = useState('');

  async function take(event: Event) {
    event.preventDefault();
    const name = typed.trim() || nameForNow();
    try {
      await post('snapshot', { name });
      setTyped('');
      toast({ message: `Took the snapshot ${plain(name)}.` });
    } catch (error) {
      toastFailure(error);
    }
  }

  return (
    <form class="side-head inline-form" onSubmit={take}>
      <input
        type="text"
        aria-label="Name of the snapshot"
        placeholder="Name (optional)"
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <button type="submit" class="button primary">
        Take snapshot
      </button>
    </form>
  );
}

export function Snapshots({ parameters: { from, to } }: Route) {
  const { data: snapshots, problem } = useResource<Snapshot[]>(callUrl('snapshots'));
  const canWrite = useCanWrite();
  const latest = snapshots?.[0]?.name;
  useEffect(() => {
    if (from === undefined && latest !== undefined && !isNarrow()) {
      adjust({ from: latest });
    }
  }, [from, latest]);

  const side = (
    <>
      {canWrite && <TakeSnapshot />}
      {!snapshots && <Waiting what="the snapshots" problem={problem} />}
      {snapshots?.length === 0 && (
        <Empty icon="snapshot" title="No snapshots yet">
          <p>A snapshot names a moment of all the files, to compare with or go back to. It is instant at any size.</p>
        </Empty>
      )}
      {snapshots && snapshots.length > 0 && (
        <List
          label="Snapshots"
          role="listbox"
          items={snapshots}
          keyOf={(snapshot) => snapshot.name}
          rowHeight={44}
          selected={snapshots.findIndex((snapshot) => snapshot.name === from)}
          onSelect={(snapshot, by) => adjust({ from: snapshot.name, to: undefined }, by === 'pointer')}
        >
          {(snapshot) => (
            <div class="snapshot-row">
              <Icon name="snapshot" />
              <Text>{snapshot.name}</Text>
              <time dateTime={snapshot.created}>{shortTime(snapshot.created)}</time>
            </div>
          )}
        </List>
      )}
    </>
  );
  return (
    <Panes title="Snapshots" side={side} chosen={from} onBack={() => adjust({ from: undefined, to: undefined })}>
      {from !== undefined && snapshots && <SnapshotDetail from={from} to={to} snapshots={snapshots} />}
    </Panes>
  );
}
