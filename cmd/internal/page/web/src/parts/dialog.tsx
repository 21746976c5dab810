import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button } from './button.tsx';

interface Props {
  title: string;
  onClose: () => void;
  /** The dialog closes when run ends, so that a failure can be seen. */
  action?: { label: string; tone: 'primary' | 'danger'; run: () => Promise<unknown> };
  children: ComponentChildren;
}

export function Dialog({ title, onClose, action, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  const [hasBegun, setBegun] = useState(false);
  const titleId = useId();
  useLayoutEffect(() => {
    element.current?.showModal();
    element.current?.querySelector<HTMLElement>('footer button')?.focus();
  }, []);

  // The browser's own closing gives the focus back.
  const close = () => element.current?.close();

  function run() {
    setBegun(true);
    return action?.run().finally(close);
  }

  return (
    <dialog ref={element} aria-labelledby={titleId} onClose={onClose}>
      <h2 id={titleId}>{title}</h2>
      <div class="dialog-body">{children}</div>
      <footer>
        <Button onClick={close}>{action && !hasBegun ? 'Cancel' : 'Close'}</Button>
        {action && (
          <Button tone={action.tone} onClick={run}>
            {action.label}
          </Button>
        )}
      </footer>
    </dialog>
  );
}
