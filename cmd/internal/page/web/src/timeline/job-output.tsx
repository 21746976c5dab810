import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { callUrl, fetchText } from '../data/client.ts';
import { size } from '../parts/format.ts';
import { Lines } from '../parts/text.tsx';

interface Output {
  text: string;
  earlier: number;
}

/** Output is no change to the workspace, so it is polled by itself. */
function useOutput(id: number, isRunning: boolean): Output | undefined {
  const [output, setOutput] = useState<Output | undefined>(undefined);
  useEffect(() => {
    const abort = new AbortController();
    const follow = async () => {
      do {
        await fetchText(callUrl('output', { id }), { signal: abort.signal }).then(
          (text) => setOutput(JSON.parse(text)),
          () => undefined, // the top bar says when the server is away
        );
        await new Promise((resolve) => setTimeout(resolve, 1000));
      } while (isRunning && !abort.signal.aborted);
    };
    follow();
    return () => abort.abort();
  }, [id, isRunning]);
  return output;
}

export function JobOutput({ id, isRunning }: { id: number; isRunning: boolean }) {
  const output = useOutput(id, isRunning);
  const element = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) {
      element.current?.scrollTo(0, element.current.scrollHeight);
    }
  });
  if (!output?.text) {
    return null;
  }
  const noteScroll = ({ scrollTop, clientHeight, scrollHeight }: HTMLElement) => {
    isAtEnd.current = scrollTop + clientHeight >= scrollHeight - 4;
  };
  return (
    <section class="output" aria-label="Output">
      <div class="toolbar">
        <h2>Output</h2>
        {output.earlier > 0 && <span class="facts">without the first {size(output.earlier)}</span>}
      </div>
      <pre ref={element} class="terminal" onScroll={(event) => noteScroll(event.currentTarget)}>
        <Lines>{output.text.replace(/\n$/, '')}</Lines>
      </pre>
    </section>
  );
}
