import { asProblem, callUrl, fetchText, type Problem } from './client.ts';
import type { Parameters } from './query.ts';
import { Store, useStore } from './store.ts';
import type { WorkspaceState } from './types.ts';

const pollInterval = 1000;
const pollPatience = 30_000;

/** The workspace is that of the last poll that worked, and the problem that of the last poll. */
export const connection = new Store<{ workspace?: WorkspaceState; problem?: Problem }>({});

/** It moves whenever what the page shows may be out of date. */
export const changes = new Store(0);

export function announceChange(): void {
  changes.set(changes.value + 1);
}

export function useCanWrite(): boolean {
  return useStore(connection).workspace?.readOnly === false;
}

export async function poll(): Promise<void> {
  const last = connection.value;
  try {
    const text = await fetchText(callUrl('state'), { signal: AbortSignal.timeout(pollPatience) });
    if (last.problem || text !== JSON.stringify(last.workspace)) {
      const workspace: WorkspaceState = JSON.parse(text);
      connection.set({ workspace });
      if (last.problem || (last.workspace && last.workspace.revision !== workspace.revision)) {
        announceChange();
      }
    }
  } catch (error) {
    connection.set({ workspace: last.workspace, problem: asProblem(error) });
  }
}

export async function keepPolling(): Promise<void> {
  // The host's files have no revision, and a person who comes back may have edited them.
  addEventListener('focus', announceChange);
  await poll();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, pollInterval));
    // A hidden tab lets a server close the workspace, and a refused token stays refused.
    if (!document.hidden && connection.value.problem?.status !== 401) {
      await poll();
    }
  }
}

/** Asks for a change. It throws a Problem. */
export async function post<T>(name: string, parameters: Parameters, body?: object): Promise<T> {
  try {
    return JSON.parse(await fetchText(callUrl(name, parameters), { method: 'POST', body: JSON.stringify(body) }));
  } catch (error) {
    throw asProblem(error);
  } finally {
    announceChange();
  }
}
