import type { ComponentChildren, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const observers = new WeakMap<Element, IntersectionObserver>();
const listeners = new WeakMap<Element, (isNear: boolean) => void>();

function observerOf(root: Element): IntersectionObserver {
  const tell = (entries: IntersectionObserverEntry[]) => {
    for (const entry of entries) {
      listeners.get(entry.target)?.(entry.isIntersecting);
    }
  };
  const observer = observers.get(root) ?? new IntersectionObserver(tell, { root, rootMargin: '1200px 0px' });
  observers.set(root, observer);
  return observer;
}

/** Tells whether an element is in or near its pane's view, and whether it has ever been. */
export function useNearness(element: RefObject<HTMLElement | null>): { isNear: boolean; wasNear: boolean } {
  const [isNear, setNear] = useState(false);
  const wasNear = useRef(false);
  wasNear.current ||= isNear;
  useLayoutEffect(() => {
    const target = element.current;
    const root = target?.closest('.scroller');
    if (!target || !root) {
      return;
    }
    listeners.set(target, setNear);
    observerOf(root).observe(target);
    return () => observerOf(root).unobserve(target);
  }, [element]);
  return { isNear, wasNear: wasNear.current };
}

interface ChunkProps {
  height: number;
  isEager: boolean;
  render: () => ComponentChildren;
}

function Chunk({ height, isEager, render }: ChunkProps) {
  const element = useRef<HTMLDivElement>(null);
  const isShown = useNearness(element).wasNear || isEager;
  return (
    <div ref={element} class="chunk" style={{ height: isShown ? undefined : `${height}px`, '--guess': `${height}px` }}>
      {isShown && render()}
    </div>
  );
}

interface Props<T> {
  items: T[];
  size: number;
  /** It is a guess, for the items that are not drawn yet. */
  itemHeight: number;
  /** So many chunks are drawn at once, where the browser's own search can find them. */
  eager?: number;
  children: (items: T[]) => ComponentChildren;
}

/** Shows any number of items of any height. A chunk of them is drawn when it first comes near the view. */
export function Chunks<T>({ items, size, itemHeight, eager = 1, children }: Props<T>) {
  const starts = Array.from({ length: Math.ceil(items.length / size) }, (_, index) => index * size);
  return (
    <>
      {starts.map((start) => (
        <Chunk
          key={start}
          height={Math.min(size, items.length - start) * itemHeight}
          isEager={start < eager * size}
          render={() => children(items.slice(start, start + size))}
        />
      ))}
    </>
  );
}
