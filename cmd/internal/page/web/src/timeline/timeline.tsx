import { useEffect } from 'preact/hooks';
import { callUrl } from '../data/client.ts';
import { connection } from '../data/connection.ts';
import { useResource } from '../data/resource.ts';
import { adjust, type Route } from '../data/route.ts';
import { Button } from '../parts/button.tsx';
import { count } from '../parts/format.ts';
import { isNarrow, Panes } from '../parts/panes.tsx';
import { Search, useSettled } from '../parts/search.tsx';
import { Empty, Waiting } from '../parts/states.tsx';
import { CommandDetail } from './command-detail.tsx';
import { CommandList } from './command-list.tsx';

function NoCommands() {
  const isLocal = connection.value.workspace?.canExport;
  return (
    <main class="single scroller">
      <Empty icon="timeline" title="Nothing has run here yet">
        <p>Each command appears here as it runs, with what it changed and a way to undo it.</p>
        {isLocal && <p>Try one, with the same workspace:</p>}
        {isLocal && <pre>computerfs exec 'echo hello &gt; greeting'</pre>}
      </Empty>
    </main>
  );
}

export function Timeline({ parameters }: Route) {
  const { id, text = '', changed, file } = parameters;
  const searched = useSettled(text);
  const isFiltered = searched !== '' || changed !== undefined;
  const log = useResource<number[]>(callUrl('log', { text: searched, changed }), { keep: true });
  const ids = log.data;

  // The latest is chosen once, and stays: a new command must not take the place of one that is being read.
  const latest = ids?.[0];
  useEffect(() => {
    if (id === undefined && latest !== undefined && !isNarrow()) {
      adjust({ id: latest });
    }
  }, [id, latest]);

  if (ids?.length === 0 && !isFiltered && !log.isStale && id === undefined) {
    return <NoCommands />;
  }

  const side = (
    <>
      <div class="side-head">
        <Search label="Search commands and paths" value={text} onChange={(typed) => adjust({ text: typed })} />
        <div class="side-facts">
          <span aria-live={isFiltered ? 'polite' : 'off'}>{ids && count(ids.length, 'command')}</span>
          <label>
            <input
              type="checkbox"
              checked={changed !== undefined}
              onChange={(event) => adjust({ changed: event.currentTarget.checked })}
            />
            Only with changes
          </label>
        </div>
      </div>
      {!ids && <Waiting what="the timeline" problem={log.problem} />}
      {ids?.length === 0 && (
        <Empty icon="search" title="No command matches">
          <p>The search looks in each script, and in the paths that it changed.</p>
          <Button onClick={() => adjust({ text: undefined, changed: undefined })}>Show all commands</Button>
        </Empty>
      )}
      {ids && ids.length > 0 && (
        <CommandList
          ids={ids}
          selected={Number(id)}
          onSelect={(chosen, by) => adjust({ id: chosen, file: undefined }, by === 'pointer')}
        />
      )}
    </>
  );
  return (
    <Panes title="Timeline" side={side} chosen={id} onBack={() => adjust({ id: undefined, file: undefined })}>
      {id !== undefined && <CommandDetail id={id} filter={file ?? ''} onFilter={(typed) => adjust({ file: typed })} />}
    </Panes>
  );
}
