import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';
import { toastFailure } from './toast.tsx';

interface Props {
  /** If it returns a promise, the button is busy until that settles, and a failure is shown. */
  onClick: () => unknown;
  tone?: 'primary' | 'danger' | 'quiet';
  icon?: IconName;
  /** It names a button whose content does not say enough. */
  label?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

export function Button({ onClick, tone, icon, label, disabled, children }: Props) {
  const [isBusy, setBusy] = useState(false);

  // A busy button is not disabled, since that would drop the keyboard's focus.
  // The second click of two is ignored, as Stop may have become Undo by then.
  async function click(event: MouseEvent) {
    if (isBusy || (event.detail > 1 && tone !== 'quiet')) {
      return;
    }
    setBusy(true);
    try {
      await onClick();
    } catch (error) {
      toastFailure(error);
    }
    setBusy(false);
  }

  return (
    <button
      type="button"
      class={`button ${tone ?? ''}`}
      aria-label={label}
      title={label}
      aria-busy={isBusy}
      disabled={disabled}
      onClick={click}
    >
      {icon && <Icon name={icon} />}
      {children !== undefined && <span>{children}</span>}
    </button>
  );
}
