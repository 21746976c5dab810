import { useMemo } from 'preact/hooks';
import { describeFile } from '../changes/describe.ts';
import { Code } from '../code/code.tsx';
import type { Line } from '../code/rows.ts';
import { callUrl } from '../data/client.ts';
import { useResource } from '../data/resource.ts';
import { go, link } from '../data/route.ts';
import type { Command, FileContent } from '../data/types.ts';
import { Button } from '../parts/button.tsx';
import { longTime, size } from '../parts/format.ts';
import { Empty, Notice, Waiting } from '../parts/states.tsx';
import { Path, plain, Script, Text } from '../parts/text.tsx';

interface WriterProps {
  path: string;
  command: Command | undefined;
  isFirst: boolean;
}

/** Each line leads to its command. Only the first of a run names it, and takes a turn of the Tab key. */
function Writer({ path, command, isFirst }: WriterProps) {
  const classes = isFirst ? 'writer is-first' : 'writer';
  if (!command) {
    return (
      <span class={classes} title="It came through a mount, or its command still runs or is no longer kept">
        {isFirst && 'No command'}
      </span>
    );
  }
  return (
    <a
      class={classes}
      href={link('timeline', { id: command.id, file: path })}
      aria-label={`Written by command ${command.id}`}
      title={`${plain(command.script)}\n${longTime(command.started)}`}
      tabIndex={isFirst ? 0 : -1}
    >
      {isFirst && <span class="id">#{command.id}</span>}
      {isFirst && <Script>{command.script}</Script>}
    </a>
  );
}

function Content({ path, file }: { path: string; file: FileContent }) {
  const commands = useMemo(() => new Map(file.commands?.map((command) => [command.id, command])), [file]);
  if (file.rows.length === 0) {
    return <Empty icon="file" title={`This is ${describeFile(file)}`} />;
  }
  if (file.type === 'symlink') {
    return (
      <Empty icon="link" title="This is a symbolic link to">
        <pre>
          <Text>{file.rows.map((row) => row.slice(1)).join('\n')}</Text>
        </pre>
      </Empty>
    );
  }
  const { writers } = file;
  const gutter = ({ index, newNumber }: Line) => (
    <>
      {writers ? (
        <Writer
          path={path}
          command={commands.get(writers[index] ?? 0)}
          isFirst={writers[index] !== writers[index - 1]}
        />
      ) : (
        <span class="writer" />
      )}
      <span class="number" data-number={newNumber} />
    </>
  );
  return (
    <div class="card blame">
      <Code path={path} content={file} gutter={gutter} />
    </div>
  );
}

export function FileDetail({ path }: { path: string }) {
  // The text comes at once. The blame may have thousands of versions to go through.
  const blamed = useResource<FileContent>(callUrl('file', { path, blame: true }));
  const text = useResource<FileContent>(blamed.data ? undefined : callUrl('file', { path }));
  const file = blamed.data ?? text.data;
  return (
    <>
      <header class="detail-head">
        <div class="title">
          <h1>
            <Path>{path}</Path>
          </h1>
          <span class="actions">
            <Button icon="timeline" onClick={() => go('timeline', { text: path })}>
              History
            </Button>
          </span>
        </div>
        {file && (
          <p class="facts">
            <span>{size(file.size)}</span>
            <span>mode {file.mode}</span>
            <time dateTime={file.modified}>{longTime(file.modified)}</time>
          </p>
        )}
        {file && blamed.problem && (
          <Notice isWarning>
            There is no blame: <Text>{blamed.problem.message}</Text>
          </Notice>
        )}
      </header>
      {file ? <Content path={path} file={file} /> : <Waiting what="this file" problem={text.problem} />}
    </>
  );
}
