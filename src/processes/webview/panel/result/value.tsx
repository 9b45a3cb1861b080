import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { contentIn } from '../../../../model/content';
import { ShowMore, Tabs } from '../controls';
import { own } from '../form/shape';
import { t } from '../host';
import { ContentView } from './content';
import { picturesIn, tableIn, textOf, type Table } from './readings';
import { LongText } from './text';
import { Tree } from './tree';

export type View = 'content' | 'image' | 'tree' | 'table' | 'text';

const PAGE = 100;
const LONGEST_CELL = 300;

function TableView({ table: { path, columns, rows } }: { table: Table }): VNode {
  const [limit, setLimit] = useState(PAGE);
  const cell = (value: unknown) => {
    const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
    return (
      <td class={typeof value === 'number' ? 'numeric' : undefined}>
        {text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text}
      </td>
    );
  };
  return (
    <>
      <div class="scroll" role="group" aria-label={t('table')} tabIndex={0}>
        <table>
          {path && <caption class="note">{path}</caption>}
          <thead>
            <tr>
              {columns.map((column) => (
                <th
                  key={column}
                  scope="col"
                  class={typeof own(rows[0], column) === 'number' ? 'numeric' : undefined}
                >
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, limit).map((row, index) => (
              <tr key={index}>{columns.map((column) => cell(own(row, column)))}</tr>
            ))}
          </tbody>
        </table>
      </div>
      <ShowMore left={rows.length - limit} onClick={() => setLimit(limit + PAGE)} />
    </>
  );
}

function TextView({ value }: { value: unknown }): VNode {
  return <LongText text={useMemo(() => textOf(value), [value])} />;
}

/** A result, in each of the views that suit it. `chosen` wins where it is one of them. */
export function ValueViews({
  value,
  chosen,
  onChoose,
}: {
  value: unknown;
  chosen?: View;
  onChoose(view: View): void;
}): VNode {
  const table = useMemo(() => tableIn(value), [value]);
  const pictures = useMemo(() => picturesIn(value), [value]);
  const content = useMemo(() => contentIn(value), [value]);
  const suits: Record<View, unknown> = {
    content: content?.blocks.length,
    image: pictures.length,
    tree: typeof value === 'object' && value !== null && Object.keys(value).length,
    table,
    text: true,
  };
  const views = (Object.keys(suits) as View[]).filter((view) => suits[view]);
  const best = table?.path === '' && !suits.image && !suits.content ? 'table' : views[0]!;
  const view = chosen && views.includes(chosen) ? chosen : best;
  return (
    <Tabs id="value" label={t('result')} names={views} current={view} onChange={onChoose}>
      {view === 'content' && <ContentView content={content!} />}
      {view === 'tree' && <Tree value={value as object} />}
      {view === 'table' && <TableView table={table!} />}
      {view === 'text' && <TextView value={value} />}
      {view === 'image' &&
        pictures.map(({ path, url }) => <img key={path} src={url} alt={path || t('result')} />)}
    </Tabs>
  );
}
