import { useRef, useState } from 'preact/hooks';
import { ChangeList, sidesOf } from '../changes/change-list.tsx';
import { callUrl } from '../data/client.ts';
import { post, useCanWrite } from '../data/connection.ts';
import { useResource } from '../data/resource.ts';
import { adjust, link } from '../data/route.ts';
import type { Changes, Command, Snapshot } from '../data/types.ts';
import { Button } from '../parts/button.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { longTime } from '../parts/format.ts';
import { useSettled } from '../parts/search.tsx';
import { Empty, Waiting } from '../parts/states.tsx';
import { plain, Text } from '../parts/text.tsx';
import { toast } from '../parts/toast.tsx';

async function restore(name: string): Promise<void> {
  const restored = await post<Command>('restore', { name });
  const isFinal = restored.changeCount !== 0 && !restored.kept;
  toast({
    message: `Restored ${plain(name)}.${isFinal ? ' The workspace had no room to keep a way back.' : ''}`,
    isWarning: isFinal,
    link: { label: 'Show', href: link('timeline', { id: restored.id }) },
  });
}

function Comparison({ from, to }: { from: string; to: string | undefined }) {
  const [filter, setFilter] = useState('');
  const settled = useSettled(filter);
  // A list that was cut can be filtered only by the server.
  const wasCut = useRef(false);
  const url = callUrl('snapshot-changes', { from, to, text: wasCut.current ? settled : '' });
  const { data, problem } = useResource<Changes>(url, { live: to === undefined, keep: true });
  if (!data) {
    return <Waiting what="the differences" problem={problem} />;
  }
  wasCut.current ||= data.unlisted > 0;
  if (data.files.length === 0 && !wasCut.current) {
    return <Empty icon="check" title={to === undefined ? 'Nothing has changed since' : 'The two are the same'} />;
  }
  return (
    <ChangeList
      files={data.files}
      unlisted={data.unlisted}
      filter={filter}
      onFilter={setFilter}
      partsOf={(file) => ({ diffUrl: callUrl('snapshot-diff', { from, to, ...sidesOf(file) }), isLive: !to })}
    />
  );
}

interface Props {
  from: string;
  /** Without it, the snapshot is compared with the present. */
  to: string | undefined;
  snapshots: Snapshot[];
}

export function SnapshotDetail({ from, to, snapshots }: Props) {
  const [isAsking, setAsking] = useState(false);
  const canWrite = useCanWrite();
  const created = snapshots.find((snapshot) => snapshot.name === from)?.created;
  const others = snapshots.map((snapshot) => snapshot.name).filter((name) => name !== from);
  return (
    <>
      <header class="detail-head">
        <div class="title">
          <h1>
            <Text>{from}</Text>
          </h1>
          <span class="actions">
            {canWrite && created && (
              <Button icon="undo" onClick={() => setAsking(true)}>
                Restore
              </Button>
            )}
          </span>
        </div>
        <p class="facts">{created && <time dateTime={created}>Taken {longTime(created)}</time>}</p>
        <label class="choice">
          Changes from then until
          <select
            value={others.indexOf(to ?? '')}
            onChange={(event) => adjust({ to: others[Number(event.currentTarget.value)] })}
          >
            <option value={-1}>now</option>
            {others.map((name, index) => (
              <option key={name} value={index}>
                {plain(name)}
              </option>
            ))}
          </select>
        </label>
      </header>
      <Comparison key={to} from={from} to={to} />
      {isAsking && (
        <Dialog
          title="Restore this snapshot?"
          onClose={() => setAsking(false)}
          action={{ label: 'Restore snapshot', tone: 'primary', run: () => restore(from) }}
        >
          <p>
            Every file of the workspace goes back to how it was at{' '}
            <strong>
              <Text>{from}</Text>
            </strong>
            . The restore is a command of the timeline, so it can be undone. Later snapshots are kept.
          </p>
        </Dialog>
      )}
    </>
  );
}
