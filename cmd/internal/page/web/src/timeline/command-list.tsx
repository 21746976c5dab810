import { useCallback, useMemo, useState } from 'preact/hooks';
import { callUrl } from '../data/client.ts';
import { useResource } from '../data/resource.ts';
import type { Command } from '../data/types.ts';
import { List } from '../parts/list.tsx';
import { CommandRow } from './command-row.tsx';

const rowHeight = 56;
/** The rows that are asked for start and end at multiples of this, so that a small scroll asks nothing. */
const step = 20;

interface Props {
  ids: number[];
  selected: number | undefined;
  onSelect: (id: number, by: 'pointer' | 'key') => void;
}

export function CommandList({ ids, selected, onSelect }: Props) {
  const [first, setFirst] = useState(0);
  const [end, setEnd] = useState(0);
  const onRange = useCallback((from: number, to: number) => {
    setFirst(Math.floor(from / step) * step);
    setEnd(Math.ceil(to / step) * step);
  }, []);
  const wanted = ids.slice(first, end).join(',');
  const { data } = useResource<Command[]>(wanted ? callUrl('commands', { ids: wanted }) : undefined, { keep: true });
  const known = useMemo(() => new Map(data?.map((command) => [command.id, command])), [data]);
  return (
    <List
      label="Commands"
      role="listbox"
      items={ids}
      keyOf={(id) => id}
      rowHeight={rowHeight}
      selected={ids.indexOf(selected ?? 0)}
      onSelect={onSelect}
      onRange={onRange}
    >
      {(id) => <CommandRow command={known.get(id)} />}
    </List>
  );
}
