import { recall, remember } from './storage.ts';

// One server has a page for each workspace, each with its own token. It lasts as long as the tab.
const storedAs = `token ${location.pathname}`;
let token = recall('sessionStorage', storedAs) ?? '';

export function currentToken(): string {
  return token;
}

/** Takes a token, or a URL that holds one. */
export function setToken(given: string): void {
  const found = /[#?&]token=([^&#]*)/.exec(given)?.[1];
  const decoded = found?.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  // A header cannot hold other characters, and no token has them.
  token = (decoded ?? given).replace(/[^ -~]/g, '').trim();
  remember('sessionStorage', storedAs, token);
}

/** Moves a token out of the address bar, and reports whether there was one. */
export function takeTokenFromAddress(): boolean {
  if (!/[#?]token=/.test(location.href)) {
    return false;
  }
  setToken(location.href);
  history.replaceState(null, '', location.pathname);
  return true;
}
