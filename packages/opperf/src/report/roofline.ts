import { showNumber } from "./columns.ts";
import { escapeHtml } from "./escape-html.ts";
import type { Report } from "./report.ts";

const [WIDTH, HEIGHT] = [800, 420];
const [LEFT, RIGHT, TOP, BOTTOM] = [70, WIDTH - 20, 15, HEIGHT - 45];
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
  const x = logAxis([ridge / 2, ridge * 2, ...points.map(({ intensity }) => intensity)], LEFT, RIGHT);
  const corners = [x.ticks[0], ridge, x.ticks[x.ticks.length - 1]];
  const y = logAxis([...corners.map(roofAt), ...points.map(({ gflops }) => gflops)], BOTTOM, TOP);

  const marks = [
    ...x.ticks.map((tick) => `<path d="M${x.place(tick)} ${TOP}V${BOTTOM}" stroke="#8884"/>`),
    ...y.ticks.map((tick) => `<path d="M${LEFT} ${y.place(tick)}H${RIGHT}" stroke="#8884"/>`),
    ...x.ticks.map((tick) => `<text x="${x.place(tick)}" y="${BOTTOM + 16}" text-anchor="middle">${tick}</text>`),
    ...y.ticks.map((tick) => `<text x="${LEFT - 6}" y="${y.place(tick)}" dy="4" text-anchor="end">${tick}</text>`),
    `<text x="${(LEFT + RIGHT) / 2}" y="${HEIGHT - 8}" text-anchor="middle">FLOP per byte</text>`,
    `<text transform="translate(14 ${(TOP + BOTTOM) / 2}) rotate(-90)" text-anchor="middle">GFLOP/s</text>`,
    `<polyline points="${corners.map((at) => `${x.place(at)},${y.place(roofAt(at))}`).join(" ")}" ` +
      'fill="none" stroke="currentColor" stroke-width="2"/>',
    ...points.map(({ name, intensity, gflops, gbps, unit }) => {
      const title = `${escapeHtml(name)}: ${showNumber(unit === "GB/s" ? gbps : gflops)} ${unit}`;
      const centre = `cx="${x.place(intensity)}" cy="${y.place(gflops)}"`;
      return `<circle ${centre} r="4" fill="${COLOURS[unit]}" opacity=".6"><title>${title}</title></circle>`;
    }),
  ];
  return `<figure>
<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Roofline plot">
${marks.join("\n")}
</svg>
<figcaption>Roofline: the further a case lies below the line, the more room it has. Orange: products, convolutions
and attention. Blue: other ops, at one operation for each element. Point at a dot for its name.</figcaption>
</figure>`;
}

/** Runs between the powers of ten around the values. */
function logAxis(values: readonly number[], from: number, to: number): LogAxis {
  const powers = values.map(Math.log10);
  const least = Math.floor(Math.min(...powers));
  const span = Math.max(1, Math.ceil(Math.max(...powers)) - least);
  return {
    ticks: Array.from({ length: span + 1 }, (_, at) => Number(`1e${least + at}`)),
    place: (value) => (from + ((to - from) * (Math.log10(value) - least)) / span).toFixed(1),
  };
}
