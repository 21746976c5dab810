import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Rows } from '../data/types.ts';
import { Chunks } from '../parts/chunks.tsx';
import { count } from '../parts/format.ts';
import { Icon } from '../parts/icon.tsx';
import { languageOf } from './languages.ts';
import { LineText } from './line-text.tsx';
import { type Fold, fold, type Line, parseRows } from './rows.ts';
import { Syntax, useSyntax } from './syntax.ts';

const lineHeight = 20;
const classOfSign = { ' ': 'line', '+': 'line added', '-': 'line removed' };

function isLine(item: Line | Fold): item is Line {
  return 'sign' in item;
}

function FoldRow({ item, onUnfold }: { item: Fold; onUnfold: (start: number) => void }) {
  const { start } = item;
  const label = count(item.count, 'unchanged line');
  if (start === undefined) {
    return <div class="fold">{label}</div>;
  }
  return (
    <button type="button" class="fold" onClick={() => onUnfold(start)}>
      <Icon name="unfold" />
      {label}
    </button>
  );
}

interface BlockProps {
  items: (Line | Fold)[];
  syntax: Syntax;
  gutter: (line: Line) => ComponentChildren;
  onUnfold: (start: number) => void;
}

function Block({ items, syntax, gutter, onUnfold }: BlockProps) {
  useSyntax(syntax, items.filter(isLine));
  return (
    <>
      {items.map((item) =>
        isLine(item) ? (
          <div key={item.index} class={classOfSign[item.sign]}>
            {gutter(item)}
            <LineText line={item} spans={syntax.spans.get(item)} />
          </div>
        ) : (
          <FoldRow item={item} onUnfold={onUnfold} />
        ),
      )}
    </>
  );
}

interface Props {
  path: string;
  content: Rows;
  /** It draws what comes before a line's text. */
  gutter: (line: Line) => ComponentChildren;
  isDiff?: boolean;
}

/** Shows the lines of a file or of a diff, however many. */
export function Code({ path, content, gutter, isDiff }: Props) {
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set());
  const lines = useMemo(() => parseRows(content.rows), [content]);
  const syntax = useMemo(() => new Syntax(lines, languageOf(path, lines[0]?.text)), [lines, path]);
  const items = useMemo(() => (isDiff ? fold(lines, unfolded) : lines), [lines, unfolded, isDiff]);
  const last = lines.at(-1);
  const digits = String(Math.max(last?.oldNumber ?? 0, last?.newNumber ?? 0, 10)).length;
  const onUnfold = (start: number) => setUnfolded(new Set([...unfolded, start]));
  return (
    <div class="code" style={{ '--digits': digits }}>
      <Chunks items={items} size={100} itemHeight={lineHeight} eager={3}>
        {(some) => <Block items={some} syntax={syntax} gutter={gutter} onUnfold={onUnfold} />}
      </Chunks>
      {content.unshown > 0 && (
        <p class="file-note">{count(content.unshown, 'more line is', 'more lines are')} not shown.</p>
      )}
    </div>
  );
}
