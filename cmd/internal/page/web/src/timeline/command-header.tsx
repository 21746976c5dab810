import { useMemo } from 'preact/hooks';
import { Code } from '../code/code.tsx';
import type { Line } from '../code/rows.ts';
import { post, useCanWrite } from '../data/connection.ts';
import { link } from '../data/route.ts';
import type { Command } from '../data/types.ts';
import { Button } from '../parts/button.tsx';
import { longTime } from '../parts/format.ts';
import { Notice } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';
import { toast } from '../parts/toast.tsx';
import { Duration, statusOf } from './status.tsx';

interface Props {
  command: Command;
  onUndo: (id: number) => Promise<void>;
}

async function stop(id: number): Promise<void> {
  await post('stop', { id });
  toast({ message: `Command ${id} has ended. What it wrote is kept, and can be undone.` });
}

function Action({ command, onUndo }: Props) {
  if (command.state === 'running') {
    return command.canStop ? (
      <Button tone="danger" icon="stop" onClick={() => stop(command.id)}>
        Stop
      </Button>
    ) : null;
  }
  if (!command.kept || command.changeCount === 0) {
    return null;
  }
  return (
    <Button icon="undo" onClick={() => onUndo(command.undoneBy || command.id)}>
      {command.undoneBy ? 'Bring back' : 'Undo'}
    </Button>
  );
}

function WholeScript({ script }: { script: string }) {
  const content = useMemo(
    () => ({
      rows: script
        .trimEnd()
        .split('\n')
        .map((line) => ` ${line}`),
      unshown: 0,
    }),
    [script],
  );
  // Numbers tell a new line from one that only wraps.
  const gutter = (line: Line) => <span class="number" data-number={content.rows.length > 1 ? line.newNumber : '$'} />;
  return (
    <div class="terminal whole-script">
      <Code path="script.sh" content={content} gutter={gutter} />
    </div>
  );
}

function CommandLink({ id }: { id: number }) {
  return <a href={link('timeline', { id })}>command {id}</a>;
}

export function CommandHeader({ command, onUndo }: Props) {
  const canWrite = useCanWrite();
  const { tone, label } = statusOf(command);
  return (
    <header class="detail-head">
      <div class="title">
        <h1>
          {command.isJob ? 'Job' : 'Command'} {command.id}
        </h1>
        <span class={`tag ${tone}`}>{label}</span>
        <span class="actions">{canWrite && <Action command={command} onUndo={onUndo} />}</span>
      </div>
      <p class="facts">
        <time dateTime={command.started}>{longTime(command.started)}</time>
        <Duration command={command} />
        <span>
          in <Text>{command.dir}</Text>
        </span>
        <span>
          <Text>{command.backend}</Text>
        </span>
      </p>
      <WholeScript script={command.script} />
      {command.undoneBy > 0 && (
        <Notice>
          This was undone by <CommandLink id={command.undoneBy} />.
        </Notice>
      )}
      {command.undoes > 0 && (
        <Notice>
          This takes back changes of <CommandLink id={command.undoes} />.
        </Notice>
      )}
    </header>
  );
}
