import { escapeHtml } from "./escape-html.ts";
import type { Report } from "./report.ts";
import { rateOf, showNumber } from "./wording.ts";

const COLOURS = { "GFLOP/s": "#e8710a", "GB/s": "#1a73e8" };

interface LogAxis {
  readonly ticks: readonly number[];
  place(value: number): string;
}

/** Each case's arithmetic rate against its operations per byte, under the roof that the two ceilings make. */
export function roofline({ ceilings, results }: Report): string {
  const points = results.flatMap(({ op, inputs, throughput }) =>
    throughput ? { ...throughput, intensity: throughput.gflops / throughput.gbps, name: `${op}(${inputs})` } : [],
  );
  const ridge = ceilings.gflops / ceilings.gbps;
  const roofAt = (intensity: number): number => Math.min(ceilings.gflops, intensity * ceilings.gbps);
  const x = logAxis([ridge / 2, ridge * 2, ...points.map(({ intensity }) => intensity)], 0, 100);
  const corners = [x.ticks[0], ridge, x.ticks[x.ticks.length - 1]];
  const y = logAxis([...corners.map(roofAt), ...points.map(({ gflops }) => gflops)], 100, 0);

  const roof = corners.map((at) => [x.place(at), y.place(roofAt(at))]);
  const line = ([x1, y1]: string[], [x2, y2]: string[], style = 'stroke="#8884"'): string =>
    `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" ${style}/>`;

  const marks = [
    ...x.ticks.map((tick) => line([x.place(tick), "0"], [x.place(tick), "100%"])),
    ...y.ticks.map((tick) => line(["0", y.place(tick)], ["100%", y.place(tick)])),
    ...x.ticks.map((tick) => `<text x="${x.place(tick)}" y="100%" dy="18" text-anchor="middle">${tick}</text>`),
    ...y.ticks.map((tick) => `<text x="-6" y="${y.place(tick)}" dy="4" text-anchor="end">${tick}</text>`),
    '<text x="50%" y="100%" dy="36" text-anchor="middle">FLOP per byte</text>',
    '<text x="-40" y="-14">GFLOP/s</text>',
    ...[0, 1].map((at) => line(roof[at], roof[at + 1], 'stroke="currentColor" stroke-width="2"')),
    ...points.map((point) => {
      const { name, intensity, gflops, unit } = point;
      const title = `${escapeHtml(name)}: ${showNumber(rateOf(point))} ${unit}`;
      const centre = `cx="${x.place(intensity)}" cy="${y.place(gflops)}"`;
      return `<circle ${centre} r="4" fill="${COLOURS[unit]}" opacity=".6"><title>${title}</title></circle>`;
    }),
  ];
  return `<figure>
<svg role="img" aria-label="Roofline plot">
${marks.join("\n")}
</svg>
<figcaption>Roofline: the further a case lies below the line, the more room it has. Orange: products, convolutions
and attention. Blue: other ops, at one operation for each element. Point at a dot for its name.</figcaption>
</figure>`;
}

/** Runs between the powers of ten around the values. Places are percentages, so that only the plot scales, not its text. */
function logAxis(values: readonly number[], from: number, to: number): LogAxis {
  const powers = values.map(Math.log10);
  const least = Math.floor(Math.min(...powers));
  const span = Math.max(1, Math.ceil(Math.max(...powers)) - least);
  return {
    ticks: Array.from({ length: span + 1 }, (_, at) => Number(`1e${least + at}`)),
    place: (value) => `${(from + ((to - from) * (Math.log10(value) - least)) / span).toFixed(2)}%`,
  };
}
