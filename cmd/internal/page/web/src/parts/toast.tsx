import { useEffect } from 'preact/hooks';
import { asProblem } from '../data/client.ts';
import { Store, useStore } from '../data/store.ts';
import { sentence } from './format.ts';
import { Icon } from './icon.tsx';
import { Lines } from './text.tsx';

interface Toast {
  message: string;
  /** It stays until it is dismissed. */
  isWarning?: boolean;
  link?: { label: string; href: string };
}

const lifetime = 10_000;
const current = new Store<Toast | undefined>(undefined);

export function toast(next: Toast): void {
  current.set(next);
}

export function toastFailure(error: unknown): void {
  toast({ message: sentence(asProblem(error).message), isWarning: true });
}

function dismiss(): void {
  current.set(undefined);
}

export function Toasts() {
  const shown = useStore(current);
  useEffect(() => {
    const timer = shown && !shown.isWarning ? setTimeout(dismiss, lifetime) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);

  return (
    <div class="toasts" role="status">
      {shown && (
        <div class="toast">
          <Icon name={shown.isWarning ? 'warning' : 'check'} />
          <p>
            <Lines>{shown.message}</Lines>
          </p>
          {shown.link && (
            <a href={shown.link.href} onClick={dismiss}>
              {shown.link.label}
            </a>
          )}
          <button type="button" aria-label="Dismiss" onClick={dismiss}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </div>
  );
}
