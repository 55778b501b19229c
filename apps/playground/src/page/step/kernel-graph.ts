import { type Edge, Graph, layout } from "@dagrejs/dagre";
import type { ExplainedKernel } from "kindling";
import type { Point } from "../../protocol.ts";

const [WIDTH, HEIGHT] = [160, 40];

function svg(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** A box for each kernel, below those whose results it reads. */
export function kernelGraph(kernels: readonly ExplainedKernel[]): SVGElement {
  const graph = new Graph().setGraph({ nodesep: 10, edgesep: 8, ranksep: 22, marginx: 4, marginy: 4 });
  for (const [i, { reads }] of kernels.entries()) {
    graph.setNode(`${i}`, { width: WIDTH, height: HEIGHT });
    for (const from of reads) graph.setEdge(`${from}`, `${i}`, {});
  }
  layout(graph);
  const { width, height } = graph.graph();
  const edges = graph.edges().map((edge: Edge) => svg("path", { d: curveThrough(graph.edge(edge).points) }));
  const boxes = kernels.map((kernel, i) => box(kernel, i, graph.node(`${i}`)));
  const label = `${kernels.length} kernels and the data between them; the list of kernels says the same`;
  const style = `max-width: ${width}px; min-width: ${0.65 * width}px`;
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, style, role: "img", "aria-label": label }, ...edges, ...boxes);
}

function curveThrough([first, ...rest]: Point[]): string {
  const bends = rest.map(({ x, y }, i) => {
    const next = rest[i + 1] ?? { x, y };
    return `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}`;
  });
  return `M${first.x},${first.y}${bends.join("")}`;
}

function box({ kind, size, sources }: ExplainedKernel, position: number, { x, y }: Point): SVGElement {
  const ops = [...new Set(sources.map(({ op }) => op))];
  const named = ops.findLast((op) => op !== "backward") ?? kind;
  const summary = ops.length > 1 ? `${named} +${ops.length - 1}` : named;
  return svg(
    "g",
    { class: `kind-${kind}`, transform: `translate(${x} ${y})` },
    svg("title", {}, `${size}: ${ops.join(", ")}`),
    svg("rect", { x: -WIDTH / 2, y: -HEIGHT / 2, width: WIDTH, height: HEIGHT, rx: 7 }),
    svg("text", { y: -3, "font-weight": 600 }, `${position} ${kind}`),
    svg("text", { y: 12 }, summary),
  );
}
