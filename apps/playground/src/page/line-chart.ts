import {
  Chart,
  type ChartDataset,
  Filler,
  Legend,
  type LegendItem,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import type { Point } from "../protocol.ts";
import { byId } from "./dom.ts";

Chart.register(Filler, Legend, LinearScale, LineController, LineElement, PointElement, Tooltip);
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

interface Series extends Partial<ChartDataset<"line", Point[]>> {
  /** The name of a colour in the style sheet. */
  readonly tone: "accent" | "cool";
}

interface Axes {
  readonly xTitle: string;
  readonly format: (y: number) => string;
  readonly tick?: (y: number) => string;
  readonly y: { min?: number; max?: number; suggestedMin?: number; suggestedMax?: number };
}

/** A chart in the page's colours, light or dark. Returns the function that gives it its points. */
export function lineChart(id: string, series: Series[], axes: Axes): (...points: Point[][]) => void {
  const { xTitle, format, tick = format } = axes;
  const colour = (name: string): string => getComputedStyle(document.body).getPropertyValue(`--${name}`);
  const [color, line] = [(): string => colour("muted"), (): string => colour("line")];
  const shared = { type: "linear", grid: { color: line }, border: { display: false } } as const;
  const datasets = series.map((style) => ({ data: [], pointRadius: 0, borderWidth: 2, ...style }));
  const hasPoints = ({ datasetIndex = 0 }: LegendItem): boolean => datasets[datasetIndex].data.length > 0;
  const chart = new Chart<"line", Point[]>(byId<HTMLCanvasElement>(id), {
    type: "line",
    data: { datasets },
    options: {
      animation: false,
      parsing: false,
      maintainAspectRatio: false,
      interaction: { mode: "nearest", axis: "x", intersect: false },
      scales: {
        x: { ...shared, min: 0, suggestedMax: 10, ticks: { color, maxTicksLimit: 7, precision: 0, maxRotation: 0 } },
        y: { ...shared, ...axes.y, ticks: { color, maxTicksLimit: 6, callback: (y) => tick(Number(y)) } },
      },
      plugins: {
        legend: { display: series.length > 1, align: "end", labels: { boxWidth: 16, boxHeight: 1, filter: hasPoints } },
        tooltip: {
          callbacks: {
            title: ([{ parsed }]) => `${xTitle} ${parsed.x}`,
            label: ({ dataset, parsed }) => `${dataset.label}: ${format(parsed.y ?? 0)}`,
          },
        },
      },
    },
  });
  const paint = (): void => {
    Object.assign(chart.options.plugins?.legend?.labels ?? {}, { color: color() });
    Object.assign(chart.options.scales?.x ?? {}, { title: { display: true, text: xTitle, color: color() } });
    for (const dataset of datasets) {
      Object.assign(dataset, { borderColor: colour(dataset.tone), backgroundColor: `${colour(dataset.tone)}33` });
    }
    chart.update();
  };
  paint();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
  return (...points: Point[][]): void => {
    for (const [i, data] of points.entries()) chart.data.datasets[i].data = data;
    chart.update();
  };
}
