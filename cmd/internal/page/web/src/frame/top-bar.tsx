import { link, type View } from '../data/route.ts';
import type { WorkspaceState } from '../data/types.ts';
import { Button } from '../parts/button.tsx';
import { Icon } from '../parts/icon.tsx';
import { Text } from '../parts/text.tsx';
import { isHelpOpen } from './keys.tsx';
import { tabsOf } from './tabs.ts';
import { switchTheme } from './theme.ts';

interface Props {
  workspace: WorkspaceState;
  view: View;
  isLive: boolean;
}

export function TopBar({ workspace, view, isLive }: Props) {
  return (
    <header class="top-bar">
      <div class="brand">
        <img src="icon.svg" alt="" width={22} height={22} />
        <span class="product">computerfs</span>
        <Text>{workspace.name}</Text>
      </div>
      <nav aria-label="Views">
        {tabsOf(workspace).map((tab) => (
          <a key={tab.view} href={link(tab.view)} aria-current={tab.view === view ? 'page' : undefined}>
            <Icon name={tab.icon} />
            {tab.label}
          </a>
        ))}
      </nav>
      <div class="tools">
        {workspace.readOnly && <span class="tag">Read-only</span>}
        <span class={isLive ? 'pulse' : 'pulse is-off'}>{isLive ? 'Live' : 'Offline'}</span>
        <Button tone="quiet" icon="theme" label="Switch between light and dark" onClick={switchTheme} />
        <span class="wide-only">
          <Button tone="quiet" icon="help" label="Show the keys" onClick={() => isHelpOpen.set(true)} />
        </span>
      </div>
    </header>
  );
}
