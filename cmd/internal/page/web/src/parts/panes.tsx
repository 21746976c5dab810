import type { ComponentChildren } from 'preact';
import { Button } from './button.tsx';

/** On a narrow screen one pane is on show at a time. styles/narrow.css has the same width. */
export function isNarrow(): boolean {
  return matchMedia('(max-width: 760px)').matches;
}

export function focusDetail(): void {
  requestAnimationFrame(() => document.querySelector<HTMLElement>('.detail')?.focus());
}

export function focusList(): void {
  document.querySelector<HTMLElement>('.list')?.focus();
}

interface Props {
  title: string;
  side: ComponentChildren;
  /** It names what the detail is about, and is undefined if nothing is chosen. */
  chosen: string | undefined;
  onBack: () => void;
  children: ComponentChildren;
}

export function Panes({ title, side, chosen, onBack, children }: Props) {
  return (
    <main class={chosen === undefined ? 'panes' : 'panes has-choice'}>
      <section class="side" aria-label={title}>
        {side}
      </section>
      <section key={chosen} class="detail scroller" aria-label="Details" tabIndex={-1}>
        <div class="back">
          <Button tone="quiet" icon="back" onClick={onBack}>
            {title}
          </Button>
        </div>
        {children}
      </section>
    </main>
  );
}
