import type { View } from '../data/route.ts';
import type { WorkspaceState } from '../data/types.ts';
import type { IconName } from '../parts/icon.tsx';

interface Tab {
  view: View;
  label: string;
  icon: IconName;
}

const tabs: Tab[] = [
  { view: 'timeline', label: 'Timeline', icon: 'timeline' },
  { view: 'files', label: 'Files', icon: 'folder' },
  { view: 'snapshots', label: 'Snapshots', icon: 'snapshot' },
  { view: 'export', label: 'Export', icon: 'export' },
];

export function tabsOf(workspace: WorkspaceState | undefined): Tab[] {
  return tabs.filter((tab) => tab.view !== 'export' || workspace?.canExport);
}
