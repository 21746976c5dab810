import { useCallback, useEffect, useMemo, useState } from 'preact/hooks';
import { callUrl } from '../data/client.ts';
import { type Resource, useResource } from '../data/resource.ts';
import type { DirectoryEntry } from '../data/types.ts';
import { Icon } from '../parts/icon.tsx';
import { List } from '../parts/list.tsx';
import { isNarrow } from '../parts/panes.tsx';
import { Waiting } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';

type Listings = ReadonlyMap<string, Resource<DirectoryEntry[]>>;

interface Node extends DirectoryEntry {
  path: string;
  depth: number;
}

const icons = { directory: 'folder', file: 'file', symlink: 'link', special: 'file' } as const;

/** The root is the empty path, so that a slash and a name can be added to any. */
function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

function ancestorsOf(path: string): string[] {
  return path === '' ? [] : [...ancestorsOf(parentOf(path)), parentOf(path)];
}

function flatten(listings: Listings, opened: ReadonlySet<string>): Node[] {
  const nodes: Node[] = [];
  const add = (directory: string, depth: number) => {
    for (const entry of listings.get(directory)?.data ?? []) {
      const path = `${directory}/${entry.name}`;
      nodes.push({ ...entry, path, depth });
      if (entry.type === 'directory' && opened.has(path)) {
        add(path, depth + 1);
      }
    }
  };
  add('', 0);
  return nodes;
}

/** Keeps one directory's listing up to date, and draws nothing. */
function Listing({ path, onLoad }: { path: string; onLoad: (path: string, got: Resource<DirectoryEntry[]>) => void }) {
  const { data, problem } = useResource<DirectoryEntry[]>(callUrl('directory', { path: path || '/' }));
  useEffect(() => {
    if (data || problem) {
      onLoad(path, { data, problem });
    }
  }, [path, data, problem, onLoad]);
  return null;
}

interface Props {
  file: string | undefined;
  onOpen: (path: string, isStep: boolean) => void;
}

export function Tree({ file, onOpen }: Props) {
  const [opened, setOpened] = useState<ReadonlySet<string>>(new Set(['', '/workspace']));
  const [listings, setListings] = useState<Listings>(new Map());
  const [cursor, setCursor] = useState(file ?? '/workspace');
  const nodes = useMemo(() => flatten(listings, opened), [listings, opened]);
  const selected = nodes.findIndex((node) => node.path === cursor);
  const onLoad = useCallback((path: string, got: Resource<DirectoryEntry[]>) => {
    setListings((known) => new Map([...known, [path, got]]));
  }, []);

  useEffect(() => {
    if (file !== undefined) {
      setCursor(file);
      setOpened((known) => new Set([...known, ...ancestorsOf(file)]));
    }
  }, [file]);

  function toggle(path: string) {
    setOpened(new Set(opened.has(path) ? [...opened].filter((other) => other !== path) : [...opened, path]));
  }

  function onSelect(node: Node, by: 'pointer' | 'key') {
    setCursor(node.path);
    if (node.type !== 'directory') {
      onOpen(node.path, by === 'pointer');
    } else if (by === 'pointer') {
      toggle(node.path);
    }
  }

  function onKey(key: string): boolean {
    const isDirectory = nodes[selected]?.type === 'directory';
    const toggles = ['Enter', ' ', opened.has(cursor) ? 'ArrowLeft' : 'ArrowRight'];
    if (isDirectory && toggles.includes(key)) {
      toggle(cursor);
      return true;
    }
    if (key === 'ArrowLeft') {
      setCursor(parentOf(cursor) || cursor);
    }
    return key === 'ArrowLeft';
  }

  function remarkOn({ path }: Node): string | undefined {
    const listing = opened.has(path) ? listings.get(path) : undefined;
    return listing?.data?.length === 0 ? 'empty' : listing?.problem?.message;
  }

  const inView = [...opened].filter((path) => ancestorsOf(path).every((above) => opened.has(above)));
  return (
    <>
      {inView.map((path) => (
        <Listing key={path} path={path} onLoad={onLoad} />
      ))}
      {nodes.length === 0 && <Waiting what="the files" problem={listings.get('')?.problem} />}
      <List
        label="Files"
        role="tree"
        items={nodes}
        keyOf={(node) => node.path}
        rowHeight={isNarrow() ? 40 : 28}
        selected={selected}
        onSelect={onSelect}
        onKey={onKey}
        attributesOf={(node) => ({
          'aria-level': node.depth + 1,
          'aria-expanded': node.type === 'directory' ? opened.has(node.path) : undefined,
        })}
      >
        {(node) => (
          <div class="tree-row" style={{ '--depth': Math.min(node.depth, 14) }}>
            {node.type === 'directory' ? <Icon name="chevron" /> : <span class="icon" />}
            <Icon name={icons[node.type]} />
            <Text>{node.name}</Text>
            {node.type === 'directory' && (
              <span class="remark">
                <Text>{remarkOn(node) ?? ''}</Text>
              </span>
            )}
          </div>
        )}
      </List>
    </>
  );
}
