import { connection } from '../data/connection.ts';
import { go } from '../data/route.ts';
import { Store, useStore } from '../data/store.ts';
import { Dialog } from '../parts/dialog.tsx';
import { focusList } from '../parts/panes.tsx';
import { tabsOf } from './tabs.ts';

export const isHelpOpen = new Store(false);

function handleWhileTyping(event: KeyboardEvent): void {
  if (event.key === 'ArrowDown' && (event.target as Element).matches('.side input')) {
    event.preventDefault();
    focusList();
  }
}

/** Handles the keys that work anywhere on the page. */
export function handleKey(event: KeyboardEvent): void {
  const { key } = event;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog')) {
    return;
  }
  if (event.target instanceof Element && event.target.matches('input:not([type=checkbox]), select')) {
    handleWhileTyping(event);
    return;
  }
  const tab = tabsOf(connection.value.workspace)[Number(key) - 1];
  if (tab) {
    go(tab.view);
  } else if (key === '/') {
    event.preventDefault();
    document.querySelector<HTMLElement>('input[type=search]')?.focus();
  } else if (key === '?') {
    isHelpOpen.set(true);
  } else if (key === 'Escape') {
    focusList();
  } else if (key === 'j' || key === 'k') {
    focusList();
    document.querySelector('.list')?.dispatchEvent(new KeyboardEvent('keydown', { key }));
  }
}

const meanings = [
  ['1 2 3 4', 'Go to a tab'],
  ['/', 'Search'],
  ['j k', 'Next and previous in the list'],
  ['← →', 'Close and open a directory'],
  ['Enter', 'Move to the details, to scroll or act'],
  ['Esc', 'Move back to the list'],
  ['?', 'Show these keys'],
] as const;

export function Help() {
  if (!useStore(isHelpOpen)) {
    return null;
  }
  return (
    <Dialog title="Keys" onClose={() => isHelpOpen.set(false)}>
      <dl class="keys">
        {meanings.map(([keys, meaning]) => (
          <div key={keys}>
            <dt>
              {keys.split(' ').map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
      <p>
        <a href="notices.txt">Licences of the libraries in this page</a>
      </p>
    </Dialog>
  );
}
