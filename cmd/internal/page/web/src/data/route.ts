import { addressQuery, type Parameters, parseAddressQuery } from './query.ts';
import { Store } from './store.ts';

const views = ['timeline', 'export', 'files', 'snapshots'] as const;
export type View = (typeof views)[number];

export interface Route {
  view: View;
  parameters: Record<string, string>;
}

function readAddress(): Route {
  const [name, query] = location.hash.slice(1).split('?');
  return { view: views.find((view) => view === name) ?? 'timeline', parameters: query ? parseAddressQuery(query) : {} };
}

/** What is on show is all in the address, so that a link, a reload and the back button work. */
export const route = new Store(readAddress());

export function followAddress(): void {
  route.set(readAddress());
}

export function link(view: View, parameters: Parameters = {}): string {
  return `#${view}${addressQuery(parameters)}`;
}

export function go(view: View, parameters: Parameters = {}): void {
  location.hash = link(view, parameters);
  followAddress();
}

/** Changes some parameters of the view. A step is an entry in the browser's history. */
export function adjust(parameters: Parameters, isStep = false): void {
  const address = link(route.value.view, { ...route.value.parameters, ...parameters });
  if (isStep && address !== location.hash) {
    history.pushState(null, '', address);
  } else {
    history.replaceState(null, '', address);
  }
  followAddress();
}
