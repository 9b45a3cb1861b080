import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from 'chart.js';
import type { ChartKind, GridData } from '../../../protocol/grid';
import { ticksFor, type Plot } from './series';
import { numberIn, shownValue } from './shown-value';

const SERIES_COLOURS = ['blue', 'green', 'purple', 'yellow', 'red', 'orange'];
const LONGEST_LABEL = 32;

/** Draws in the theme's present colours. The caller destroys the chart. */
export function draw(
  canvas: HTMLCanvasElement,
  kind: ChartKind,
  plot: Plot,
  data: GridData,
): { destroy(): void } {
  Chart.register(BarController, BarElement, LineController, LineElement, PointElement);
  Chart.register(CategoryScale, LinearScale, Legend, Tooltip);
  const style = getComputedStyle(canvas);
  const themed = (name: string) => style.getPropertyValue(`--vscode-${name}`) || style.color;
  const color = themed('foreground');
  const axisOf = (values: (number | null | undefined)[]) => ({
    ticks: { color, ...ticksFor(values) },
    grid: { color: 'rgb(128 128 128 / 20%)' },
  });
  const labels = plot.across.map((value) =>
    shownValue(value ?? null, data.strings).text.slice(0, LONGEST_LABEL),
  );

  const datasets = plot.series.map(({ name, values }, index) => {
    const colour = themed(`charts-${SERIES_COLOURS[index % SERIES_COLOURS.length]}`);
    return {
      label: name,
      data: plot.isLinear ? values.map((y, row) => ({ x: numberIn(plot.across[row]) ?? NaN, y })) : values,
      backgroundColor: colour,
      borderColor: colour,
      borderWidth: kind === 'line' ? 2 : 0,
      maxBarThickness: 64,
      showLine: kind === 'line',
      pointRadius: kind === 'line' && values.length > 100 ? 0 : 3,
    };
  });
  return new Chart(canvas, {
    type: kind === 'bar' ? 'bar' : 'line',
    data: { labels: plot.isLinear ? undefined : labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: data.locale,
      color,
      interaction: { mode: kind === 'scatter' ? 'nearest' : 'index', intersect: false },
      plugins: { legend: { labels: { boxWidth: 12 } } },
      scales: {
        x: { ...axisOf(plot.across.map(numberIn)), type: plot.isLinear ? 'linear' : 'category' },
        y: axisOf(plot.series.flatMap(({ values }) => values)),
      },
    },
  });
}
