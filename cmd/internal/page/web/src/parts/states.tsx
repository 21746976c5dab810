import type { ComponentChildren } from 'preact';
import type { Problem } from '../data/client.ts';
import { announceChange } from '../data/connection.ts';
import { Button } from './button.tsx';
import { sentence } from './format.ts';
import { Icon, type IconName } from './icon.tsx';
import { Lines } from './text.tsx';

interface EmptyProps {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}

export function Empty({ icon, title, children }: EmptyProps) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Stands in for something that has not come yet, or could not be loaded. */
export function Waiting({ what, problem }: { what: string; problem?: Problem }) {
  if (!problem) {
    return <p class="loading">Loading {what}…</p>;
  }
  return (
    <div role="alert">
      <Empty icon="warning" title={`Cannot show ${what}`}>
        <p>
          <Lines>{sentence(problem.message)}</Lines>
        </p>
        <Button onClick={announceChange}>Try again</Button>
      </Empty>
    </div>
  );
}

export function Notice({ isWarning, children }: { isWarning?: boolean; children: ComponentChildren }) {
  return (
    <div class={isWarning ? 'notice warning' : 'notice'}>
      {isWarning && <Icon name="warning" />}
      <div>{children}</div>
    </div>
  );
}
