import { adjust, type Route } from '../data/route.ts';
import { Panes } from '../parts/panes.tsx';
import { Empty } from '../parts/states.tsx';
import { FileDetail } from './file-detail.tsx';
import { Tree } from './tree.tsx';

export function Files({ parameters: { path } }: Route) {
  const tree = <Tree file={path} onOpen={(chosen, isStep) => adjust({ path: chosen }, isStep)} />;
  return (
    <Panes title="Files" side={tree} chosen={path} onBack={() => adjust({ path: undefined })}>
      {path === undefined ? (
        <Empty icon="file" title="Choose a file">
          <p>Beside each line is the command that wrote it.</p>
        </Empty>
      ) : (
        <FileDetail path={path} />
      )}
    </Panes>
  );
}
