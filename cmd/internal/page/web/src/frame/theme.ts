import { recall, remember } from '../data/storage.ts';

function systemTheme(): string {
  return matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
}

export function applyStoredTheme(): void {
  document.documentElement.dataset.theme = recall('localStorage', 'theme') ?? '';
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  const { dataset } = document.documentElement;
  const next = (dataset.theme || systemTheme()) === 'dark' ? 'light' : 'dark';
  dataset.theme = next === systemTheme() ? '' : next;
  remember('localStorage', 'theme', dataset.theme);
}
