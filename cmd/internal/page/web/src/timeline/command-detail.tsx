import { useMemo } from 'preact/hooks';
import { ChangeList, sidesOf } from '../changes/change-list.tsx';
import type { CardParts } from '../changes/file-card.tsx';
import { callUrl } from '../data/client.ts';
import { useCanWrite } from '../data/connection.ts';
import { useResource } from '../data/resource.ts';
import { go } from '../data/route.ts';
import type { ChangedFile, Changes, Command } from '../data/types.ts';
import { Button } from '../parts/button.tsx';
import { count, shortPath } from '../parts/format.ts';
import { Empty, Notice, Waiting } from '../parts/states.tsx';
import { plain } from '../parts/text.tsx';
import { CommandHeader } from './command-header.tsx';
import { JobOutput } from './job-output.tsx';
import { useUndo } from './undo.tsx';

function WithoutDiff({ command }: { command: Command }) {
  if (command.state === 'running') {
    return (
      <Notice>
        Its changes can be shown and undone once it has ended.
        {!command.canStop && ' It is a program that this page cannot stop: stop it where it was started.'}
      </Notice>
    );
  }
  if (command.changeCount === 0) {
    return <Empty icon="check" title="It changed no file" />;
  }
  const made = command.changeCount > 0 ? `It made ${count(command.changeCount, 'change')}, but its` : 'Its';
  return (
    <Empty icon="timeline" title="Its changes are no longer kept">
      <p>{made} history was deleted to make room, so it cannot be shown or undone.</p>
    </Empty>
  );
}

function directoriesAbove(files: ChangedFile[]): Set<string> {
  const directories = new Set<string>();
  for (const path of files.flatMap((file) => [file.path, file.from ?? ''])) {
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      directories.add(path.slice(0, end));
    }
  }
  return directories;
}

interface Props {
  id: string;
  filter: string;
  onFilter: (filter: string) => void;
}

export function CommandDetail({ id, filter, onFilter }: Props) {
  const { data: command, problem } = useResource<Command & Changes>(callUrl('command', { id }));
  const canWrite = useCanWrite();
  const { undo, dialog } = useUndo();
  const directories = useMemo(() => directoriesAbove(command?.files ?? []), [command]);
  if (!command) {
    return <Waiting what="this command" problem={problem} />;
  }

  const partsOf = (file: ChangedFile): CardParts => {
    const name = plain(shortPath(file.path));
    const undoLabel = directories.has(file.path) ? `Undo ${name} and the changes in it` : `Undo only ${name}`;
    return {
      diffUrl: callUrl('command-diff', { id, ...sidesOf(file) }),
      actions: (
        <span class="actions">
          {file.kind !== 'deleted' && (
            <Button tone="quiet" icon="file" label={`Open ${name}`} onClick={() => go('files', { path: file.path })} />
          )}
          {canWrite && command.undoneBy === 0 && (
            <Button tone="quiet" icon="undo" label={undoLabel} onClick={() => undo(command.id, file.path)} />
          )}
        </span>
      ),
    };
  };

  return (
    <>
      <CommandHeader command={command} onUndo={undo} />
      {command.isJob && <JobOutput id={command.id} isRunning={command.state === 'running'} />}
      {command.files.length > 0 ? (
        <ChangeList
          files={command.files}
          unlisted={command.unlisted}
          filter={filter}
          onFilter={onFilter}
          partsOf={partsOf}
        />
      ) : (
        <WithoutDiff command={command} />
      )}
      {dialog}
    </>
  );
}
