import type { Command } from '../data/types.ts';
import { count, shortPath, shortTime } from '../parts/format.ts';
import { Script, Text } from '../parts/text.tsx';
import { Duration, StatusMark, statusOf } from './status.tsx';

function Effect({ command }: { command: Command }) {
  const { changeCount, fileCount, firstPath, deleted } = command;
  if (command.state === 'running') {
    return <span class="effect running">{command.isJob ? 'Job is running' : 'Running'}</span>;
  }
  if (changeCount <= 0 || firstPath === '') {
    const known = changeCount === 0 ? 'No changes' : count(changeCount, 'change');
    return <span class="effect">{changeCount < 0 ? 'Changes unknown' : known}</span>;
  }
  return (
    <>
      <span class="effect named">
        <Text>{shortPath(firstPath)}</Text>
      </span>
      {fileCount > 1 && <span>+{(fileCount - 1).toLocaleString('en')} more</span>}
      {deleted > 0 && (
        <span class="bad">{fileCount === 1 ? 'deleted' : `${deleted.toLocaleString('en')} deleted`}</span>
      )}
    </>
  );
}

export function CommandRow({ command }: { command: Command | undefined }) {
  if (!command) {
    return <div class="command-row is-loading" />;
  }
  const { tone, label } = statusOf(command);
  return (
    <div class={command.undoneBy ? 'command-row is-undone' : 'command-row'}>
      <StatusMark command={command} />
      <div class="first">
        <Script>{command.script}</Script>
        <time dateTime={command.started}>{shortTime(command.started)}</time>
      </div>
      <div class="second">
        <span class="id">#{command.id}</span>
        {command.undoneBy > 0 && <span class="tag">undone</span>}
        {(tone === 'bad' || tone === 'stopped') && <span class={tone}>{label.split(',')[0]}</span>}
        <Effect command={command} />
        <span class="took">
          <Duration command={command} />
        </span>
      </div>
    </div>
  );
}
