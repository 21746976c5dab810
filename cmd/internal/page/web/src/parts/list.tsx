import type { ComponentChildren } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { focusDetail } from './panes.tsx';

const spareRows = 8;

interface Props<T> {
  label: string;
  role: 'listbox' | 'tree';
  items: T[];
  keyOf: (item: T) => string | number;
  rowHeight: number;
  /** It is an index, or -1. */
  selected: number;
  onSelect: (item: T, by: 'pointer' | 'key') => void;
  /** It sees each key first, and reports whether it has dealt with it. */
  onKey?: (key: string) => boolean;
  onRange?: (first: number, end: number) => void;
  attributesOf?: (item: T) => object;
  children: (item: T) => ComponentChildren;
}

/** A list of any length, with rows of one height. Only those in view are in the document. */
export function List<T>(props: Props<T>) {
  const { items, keyOf, rowHeight, selected, onRange } = props;
  const element = useRef<HTMLDivElement>(null);
  const id = useId();
  const [topRow, setTopRow] = useState(0);
  const rowsInView = Math.ceil(Math.max(screen.height, innerHeight) / rowHeight);
  const first = Math.max(0, Math.min(topRow, items.length - 1) - spareRows);
  const end = Math.min(items.length, first + rowsInView + 2 * spareRows);

  useEffect(() => onRange?.(first, end), [first, end, onRange]);

  // Rows that come or go above must not move those that someone is reading.
  const previous = useRef(items);
  useLayoutEffect(() => {
    const list = element.current;
    const was = Math.floor((list?.scrollTop ?? 0) / rowHeight);
    const anchor = previous.current[was];
    if (list?.scrollTop && anchor !== undefined && previous.current !== items) {
      const now = items.findIndex((item) => keyOf(item) === keyOf(anchor));
      list.scrollTop = now < 0 ? 0 : list.scrollTop + (now - was) * rowHeight;
    }
    previous.current = items;
  });

  const selectedItem = items[selected];
  const selectedKey = selectedItem === undefined ? undefined : keyOf(selectedItem);
  // A row is scrolled to when it is chosen, and not when it only moves.
  useLayoutEffect(() => {
    const list = element.current;
    if (list && selectedKey !== undefined) {
      const top = selected * rowHeight;
      list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + rowHeight - list.clientHeight));
    }
  }, [selectedKey]);

  function onKeyDown(event: KeyboardEvent) {
    const page = Math.floor((element.current?.clientHeight ?? 0) / rowHeight);
    const steps: Record<string, number | undefined> = {
      ArrowDown: 1,
      j: 1,
      ArrowUp: -1,
      k: -1,
      PageDown: page,
      PageUp: -page,
      End: items.length,
      Home: -items.length,
    };
    if (event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    const step = steps[event.key];
    if (props.onKey?.(event.key)) {
      event.preventDefault();
    } else if (event.key === 'Enter') {
      focusDetail();
    } else if (step !== undefined) {
      event.preventDefault();
      const target = items[Math.max(0, Math.min(items.length - 1, selected + step))];
      if (target !== undefined) {
        props.onSelect(target, 'key');
      }
    }
  }

  const listAttributes = {
    role: props.role,
    tabIndex: 0,
    'aria-label': props.label,
    'aria-activedescendant': selected >= first && selected < end ? `${id}-${selected}` : undefined,
    onKeyDown,
  } as object;

  function rowAttributes(item: T, index: number): object {
    const position = { role: 'option', 'aria-posinset': index + 1, 'aria-setsize': items.length };
    return {
      ...(props.role === 'tree' ? { role: 'treeitem' } : position),
      id: `${id}-${index}`,
      'aria-selected': index === selected,
      onClick: () => props.onSelect(item, 'pointer'),
      ...props.attributesOf?.(item),
    };
  }

  return (
    <div
      ref={element}
      class="list"
      onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / rowHeight))}
      {...listAttributes}
    >
      <div style={{ height: `${items.length * rowHeight}px`, paddingTop: `${first * rowHeight}px` }}>
        {items.slice(first, end).map((item, offset) => (
          <div
            key={keyOf(item)}
            class="row"
            style={{ height: `${rowHeight}px` }}
            {...rowAttributes(item, first + offset)}
          >
            {props.children(item)}
          </div>
        ))}
      </div>
    </div>
  );
}
