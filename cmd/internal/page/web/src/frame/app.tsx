import { useEffect } from 'preact/hooks';
import { connection } from '../data/connection.ts';
import { route } from '../data/route.ts';
import { useStore } from '../data/store.ts';
import { Pending } from '../export/pending.tsx';
import { Files } from '../files/files.tsx';
import { sentence } from '../parts/format.ts';
import { Empty, Notice } from '../parts/states.tsx';
import { plain, Text } from '../parts/text.tsx';
import { Toasts } from '../parts/toast.tsx';
import { Snapshots } from '../snapshots/snapshots.tsx';
import { Timeline } from '../timeline/timeline.tsx';
import { Help } from './keys.tsx';
import { SignIn } from './sign-in.tsx';
import { TopBar } from './top-bar.tsx';

const views = { timeline: Timeline, files: Files, snapshots: Snapshots, export: Pending };

function CurrentView() {
  const current = useStore(route);
  const View = views[current.view];
  return <View {...current} />;
}

// Being the same element each time, it is not drawn again at each poll.
const currentView = <CurrentView />;

export function App() {
  const { workspace, problem } = useStore(connection);
  const { view } = useStore(route);
  const name = workspace?.name;
  useEffect(() => {
    document.title = name === undefined ? 'computerfs' : `${plain(name)} · computerfs`;
  }, [name]);

  if (problem?.status === 401 || problem?.status === 403) {
    return <SignIn reason={problem.status === 403 ? problem.message : undefined} />;
  }
  const reason = problem && <Text>{sentence(problem.message)}</Text>;
  if (!workspace) {
    return (
      <main class="single">
        {reason && (
          <Empty icon="warning" title="Cannot open the workspace">
            <p>{reason} The page keeps trying.</p>
          </Empty>
        )}
      </main>
    );
  }
  return (
    <>
      <TopBar workspace={workspace} view={view} isLive={!problem} />
      <div class="banner" role="alert">
        {reason && (
          <Notice isWarning>
            {reason} What you see may be out of date, and the page keeps trying.
            {workspace.canExport && ' If computerfs ui was stopped, start it again and open the new URL.'}
          </Notice>
        )}
      </div>
      {currentView}
      <Help />
      <Toasts />
    </>
  );
}
