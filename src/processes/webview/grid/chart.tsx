import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import {
  GRID_LIMITS,
  type ChartKind,
  type GridData,
  type GridPage,
  type GridView,
} from '../../../protocol/grid';
import { draw } from './draw';
import type { Ask } from './host-link';
import { defaultAcross, plotOf, ROW_NUMBER } from './series';
import { fill } from './shown-value';

interface ChartProps {
  data: GridData;
  ask: Ask;
  view: GridView;
  /** Changes when the rows do. */
  revision: number;
  kind: ChartKind;
}

/** A canvas keeps the colours that it was drawn in, and the editor sets a theme's on the root element. */
function useThemeChanges(): number {
  const [changes, setChanges] = useState(0);
  useEffect(() => {
    const observer = new MutationObserver(() => setChanges((count) => count + 1));
    observer.observe(document.documentElement, { attributeFilter: ['style'] });
    return () => observer.disconnect();
  }, []);
  return changes;
}

export function ResultChart({ data, ask, view, revision, kind }: ChartProps): JSX.Element {
  const { columns, strings, locale } = data;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [page, setPage] = useState<GridPage>();
  const [error, setError] = useState<string>();
  const [chosen, setChosen] = useState<number>();
  const theme = useThemeChanges();

  useEffect(() => {
    let isCurrent = true;
    setError(undefined);
    ask('page', { view, offset: 0, limit: GRID_LIMITS.chartRows }).then(
      (fetched) => isCurrent && setPage(fetched),
      ({ message }: Error) => isCurrent && setError(message),
    );
    return () => (isCurrent = false);
  }, [view, revision]);

  const across = chosen ?? defaultAcross(kind, columns, page?.rows ?? data.rows);
  const plot = useMemo(() => page && plotOf(kind, columns, page.rows, across), [page, kind, across]);
  const isDrawn = !error && plot !== undefined && plot.series.length > 0;
  useEffect(() => {
    const chart = isDrawn ? draw(canvas.current!, kind, plot, data) : undefined;
    return () => chart?.destroy();
  }, [plot, theme, isDrawn]);

  const names = plot?.series.map(({ name }) => name).join(', ') ?? '';
  const description = fill(strings.chartOf, names, columns[across] ?? strings.rowNumber);
  const counts = page && page.rows.length < page.rowCount && [page.rows.length, page.rowCount];
  return (
    <div class="tg-chart">
      <div class="tg-toolbar" onKeyDown={(event) => event.key.startsWith('Arrow') && event.stopPropagation()}>
        <label>
          {strings.across}
          <select value={across} onChange={({ currentTarget }) => setChosen(Number(currentTarget.value))}>
            {columns.map((name, column) => (
              <option value={column}>{name}</option>
            ))}
            <option value={ROW_NUMBER}>{strings.rowNumber}</option>
          </select>
        </label>
        <span class="tg-status">
          {counts && fill(strings.chartIsPartial, ...counts.map((count) => count.toLocaleString(locale)))}
        </span>
      </div>
      {error || (plot && !isDrawn) ? (
        <p class="tg-note" role="alert">
          {error ?? strings.nothingToChart}
        </p>
      ) : (
        <div class="tg-canvas">
          {isDrawn && <canvas ref={canvas} role="img" aria-label={`${strings[kind]}: ${description}`} />}
        </div>
      )}
    </div>
  );
}
