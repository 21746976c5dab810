import { render } from 'preact';
import { keepPolling, poll } from './data/connection.ts';
import { followAddress } from './data/route.ts';
import { takeTokenFromAddress } from './data/token.ts';
import { App } from './frame/app.tsx';
import { handleKey } from './frame/keys.tsx';
import { applyStoredTheme } from './frame/theme.ts';

takeTokenFromAddress();
followAddress();
applyStoredTheme();

addEventListener('keydown', handleKey);
addEventListener('hashchange', () => {
  // Opening a new URL of the same port in this tab does not load the page again.
  if (takeTokenFromAddress()) {
    poll();
  }
  followAddress();
});

render(<App />, document.getElementById('page') ?? document.body);
keepPolling();
