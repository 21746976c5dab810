import { useEffect, useRef, useState } from 'preact/hooks';
import { asProblem, fetchText, type Problem } from './client.ts';
import { changes } from './connection.ts';

export interface Resource<T> {
  data?: T;
  problem?: Problem;
  /** It says that the data is still that of the previous URL. */
  isStale?: boolean;
  /** It is where the data came from. */
  url?: string;
}

interface Options {
  /** While it is set, the data follows the workspace's changes. */
  live?: boolean;
  /** Keeps the previous URL's data until this one's has come. */
  keep?: boolean;
}

/** Loads one URL, again and again on request, with one request at a time. */
class Loader<T> {
  readonly #url: string;
  readonly #report: (result: Resource<T>) => void;
  readonly #abort = new AbortController();
  #loadedAt = -1;
  #isBusy = false;
  #lastText = '';
  live = true;

  constructor(url: string, report: (result: Resource<T>) => void) {
    this.#url = url;
    this.#report = report;
  }

  async catchUp(): Promise<void> {
    if (this.#isBusy) {
      return;
    }
    this.#isBusy = true;
    while (this.#loadedAt !== changes.value && (this.live || this.#lastText === '') && !this.#abort.signal.aborted) {
      const started = performance.now();
      this.#loadedAt = changes.value;
      await this.#load();
      // A busy workspace changes all the time. Resting as long as the answer took leaves it half the server.
      await new Promise((resolve) => setTimeout(resolve, performance.now() - started));
    }
    this.#isBusy = false;
  }

  async #load(): Promise<void> {
    try {
      const text = await fetchText(this.#url, { signal: this.#abort.signal });
      if (text !== this.#lastText && !this.#abort.signal.aborted) {
        this.#lastText = text;
        this.#report({ data: JSON.parse(text) });
      }
    } catch (error) {
      const problem = asProblem(error);
      // What is on show stays while the server is away.
      if (!this.#abort.signal.aborted && (problem.status !== 0 || this.#lastText === '')) {
        this.#lastText = '';
        this.#report({ problem });
      }
    }
  }

  stop(): void {
    this.#abort.abort();
  }
}

/** Returns what a call answers. With no URL it asks nothing. */
export function useResource<T>(url: string | undefined, { live = true, keep = false }: Options = {}): Resource<T> {
  const [result, setResult] = useState<Resource<T>>({});
  const loader = useRef<Loader<T> | undefined>(undefined);

  useEffect(() => {
    if (url === undefined) {
      return;
    }
    const next = new Loader<T>(url, (loaded) => setResult({ ...loaded, url }));
    loader.current = next;
    const unsubscribe = changes.subscribe(() => next.catchUp());
    return () => {
      unsubscribe();
      next.stop();
    };
  }, [url]);

  useEffect(() => {
    if (url !== undefined && loader.current) {
      loader.current.live = live;
      loader.current.catchUp();
    }
  }, [url, live]);

  if (result.url === url) {
    return result;
  }
  return keep ? { data: result.data, url: result.url, isStale: true } : {};
}
