import { callUrl } from '../data/client.ts';
import { useResource } from '../data/resource.ts';
import { adjust, type Route } from '../data/route.ts';
import type { PendingPair } from '../data/types.ts';
import { count, sentence } from '../parts/format.ts';
import { Empty, Notice, Waiting } from '../parts/states.tsx';
import { Lines, Path, plain, Text } from '../parts/text.tsx';
import { PendingFiles } from './pending-files.tsx';

function LeftOut({ pair }: { pair: PendingPair }) {
  const more = pair.leftOutCount - pair.leftOut.length;
  return (
    <details class="left-out">
      <summary>{count(pair.leftOutCount, 'path is', 'paths are')} left out of an export</summary>
      <ul>
        {pair.leftOut.map((note) => (
          <li key={note.path}>
            <Path>{note.path}</Path> <Text>{note.text}</Text>
          </li>
        ))}
        {more > 0 && <li>and {count(more, 'more', 'more')}</li>}
      </ul>
    </details>
  );
}

function Heading({ pair, pairs }: { pair: PendingPair; pairs: PendingPair[] }) {
  return (
    <header class="detail-head">
      <div class="title">
        <h1>Not yet exported</h1>
      </div>
      {pairs.length === 1 ? (
        <p class="route">
          What an export of{' '}
          <code>
            <Text>{pair.path}</Text>
          </code>{' '}
          would change in{' '}
          <code>
            <Text>{pair.hostPath}</Text>
          </code>
        </p>
      ) : (
        <label class="choice">
          Directory
          <select value={pair.key} onChange={(event) => adjust({ pair: event.currentTarget.value })}>
            {pairs.map((other) => (
              <option key={other.key} value={other.key}>
                {plain(other.path)} → {plain(other.hostPath)} ({other.files.length})
              </option>
            ))}
          </select>
        </label>
      )}
      {pair.leftOutCount > 0 && <LeftOut pair={pair} />}
    </header>
  );
}

function Pair({ pair }: { pair: PendingPair }) {
  if (pair.error) {
    return (
      <Notice isWarning>
        This directory cannot be exported. <Lines>{sentence(pair.error)}</Lines>
      </Notice>
    );
  }
  if (pair.files.length === 0) {
    return (
      <Empty icon="check" title="Everything is exported">
        <p>Your directory has all of the workspace’s changes.</p>
      </Empty>
    );
  }
  return <PendingFiles key={pair.key} pair={pair} />;
}

export function Pending({ parameters }: Route) {
  const { data: pairs, problem } = useResource<PendingPair[]>(callUrl('pending'));
  const pair = pairs?.find((other) => other.key === parameters.pair) ?? pairs?.[0];
  return (
    <main class="single detail scroller" tabIndex={-1}>
      {!pairs && <Waiting what="what is not yet exported" problem={problem} />}
      {pairs?.length === 0 && (
        <Empty icon="export" title="There is no directory to export to">
          <p>This page exports only to a directory that the workspace was imported from, or exported to before.</p>
          <pre>computerfs import ~/project</pre>
        </Empty>
      )}
      {pairs && pair && <Heading pair={pair} pairs={pairs} />}
      {pair && <Pair pair={pair} />}
    </main>
  );
}
