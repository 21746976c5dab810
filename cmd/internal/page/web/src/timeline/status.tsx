import { useEffect, useState } from 'preact/hooks';
import type { Command } from '../data/types.ts';
import { duration } from '../parts/format.ts';
import { Icon } from '../parts/icon.tsx';

const killedStatus = 137;

export function statusOf(command: Command): { tone: 'running' | 'good' | 'bad' | 'stopped'; label: string } {
  if (command.state === 'running') {
    return { tone: 'running', label: 'Running' };
  }
  if (command.state === 'killed') {
    return { tone: 'stopped', label: 'Killed' };
  }
  if (command.status === killedStatus) {
    return { tone: 'stopped', label: `Stopped, exit ${killedStatus}` };
  }
  return command.status === 0 ? { tone: 'good', label: 'Succeeded' } : { tone: 'bad', label: `Exit ${command.status}` };
}

export function StatusMark({ command }: { command: Command }) {
  const { tone, label } = statusOf(command);
  const icons = { good: command.undoes ? 'undo' : 'check', bad: 'close', stopped: 'stop' } as const;
  return (
    <span class={`mark ${tone}`} role="img" aria-label={label}>
      {tone !== 'running' && <Icon name={icons[tone]} />}
    </span>
  );
}

function Elapsed({ since }: { since: string }) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(1, Math.round((now - Date.parse(since)) / 1000));
  return <span>{duration(seconds * 1000)}</span>;
}

/** A command that was killed has none. */
export function Duration({ command }: { command: Command }) {
  if (command.state === 'running') {
    return <Elapsed since={command.started} />;
  }
  return command.state === 'finished' ? <span>{duration(command.durationMs)}</span> : null;
}
