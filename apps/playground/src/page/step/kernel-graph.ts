import type { ExplainedKernel } from "kindling";

/** How far down a row its kernel's dot is, in pixels. */
const DOT_Y = 19;
/** Few lanes stay close together. */
const FEWEST_LANES = 8;

/** For each lane, the kernel whose result runs down it, if any. */
type Lanes = readonly (number | undefined)[];

interface Row {
  readonly above: Lanes;
  readonly below: Lanes;
  /** Where the kernel's dot is. */
  readonly lane: number;
}

/**
 * The graph as one strip for each kernel, to stack in running order. A result is a line from its kernel down to the
 * last that reads it. Positions across are shares of the width, so it fits any screen, and it holds no text to shrink.
 */
export function kernelGraph(kernels: readonly ExplainedKernel[]): SVGElement[] {
  const rows = layOut(kernels);
  const width = Math.max(FEWEST_LANES, ...rows.map(({ below }) => below.length));
  const x = (lane: number): string => `${(100 * (lane + 0.5)) / width}%`;
  const tone = (kernel: number): string => `kind-${kernels[kernel].kind}`;
  return rows.map(({ above, below, lane }, position) => {
    const lines = below.flatMap((from, at) =>
      from === undefined
        ? []
        : svg("line", { class: tone(from), x1: x(at), x2: x(at), y1: from === position ? DOT_Y : 0, y2: "100%" }),
    );
    const curves = kernels[position].reads.map((from) => {
      const [start, end] = [above.indexOf(from) + 0.5, lane + 0.5];
      return svg("path", { class: tone(from), d: `M${start},0C${start},1 ${start},1 ${end},1` });
    });
    return svg(
      "svg",
      { "aria-hidden": "true" },
      ...lines,
      svg("svg", { viewBox: `0 0 ${width} 1`, height: DOT_Y, preserveAspectRatio: "none" }, ...curves),
      svg("circle", { cx: x(lane), cy: DOT_Y, r: 4.5 }),
    );
  });
}

/** A kernel takes the lane of a result that ends in it, or else the first that is free. */
function layOut(kernels: readonly ExplainedKernel[]): Row[] {
  const lastReader = new Map(kernels.flatMap(({ reads }, position) => reads.map((from) => [from, position])));
  let above: Lanes = [];
  return kernels.map((_, position) => {
    const ends = (from?: number): boolean => from !== undefined && lastReader.get(from) === position;
    const below = above.map((from) => (ends(from) ? undefined : from));
    const lane = above.some(ends) ? above.findIndex(ends) : [...above, undefined].indexOf(undefined);
    below[lane] = lastReader.has(position) ? position : undefined;
    const row = { above, below, lane };
    above = below;
    return row;
  });
}

function svg(tag: string, attributes: Record<string, string | number>, ...children: Node[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}
