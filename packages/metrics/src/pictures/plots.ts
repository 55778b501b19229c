import { is } from "@kindling/tensor/internal";
import type { CalibrationCurve } from "../classification/calibration.ts";
import type { Curve, Curves } from "../classification/curves.ts";
import { times } from "../core/numbers.ts";
import { named } from "../core/options.ts";
import { assertSquare, cellFormat, type LabelsOption, pictureOptions, type ReadonlyMatrix } from "./labels.ts";
import { CHARACTER, element, label, picture, widthOf } from "./svg.ts";

/** Options of the SVG pictures. */
export interface PlotOptions extends LabelsOption {
  readonly title?: string;
}

const TOP = 36;
const LEFT = 56;
/** The side of a chart's unit square. */
const SIDE = 300;
const LINE = 18;
/** With more classes than this, the cells of a matrix show a shade but no number. */
const MAX_NUMBERED = 30;
/** Okabe and Ito's palette, which colour-blind readers can tell apart. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000"];

/** A confusion matrix as an SVG document. */
export function plotConfusionMatrix(matrix: ReadonlyMatrix, options?: PlotOptions): string {
  return named("plotConfusionMatrix", () => {
    assertSquare(matrix);
    const { labels, title } = pictureOptions(options, matrix.length, { title: is.string.default("Confusion matrix") });
    const format = cellFormat(matrix);
    const largest = Math.max(...matrix.map((row) => Math.max(...row)));
    const isNumbered = matrix.length <= MAX_NUMBERED;
    const cell = isNumbered ? Math.max(36, format(largest).length * CHARACTER + 8) : 14;
    const [side, margin] = [cell * matrix.length, widthOf(labels) + 36];
    const middle = (index: number): number => (index + 0.5) * cell;
    const cells = matrix.flatMap((row, i) =>
      row.map((value, j) => {
        const shade = value > 0 ? value / largest : 0;
        const box = { x: margin + j * cell, y: TOP + i * cell, width: cell, height: cell };
        const fill = shade > 0.6 ? "#fff" : "#222";
        return (
          (shade > 0 ? element("rect", { ...box, fill: "#08519c", opacity: Math.max(shade, 0.04) }) : "") +
          (isNumbered ? label(format(value), margin + middle(j), TOP + middle(i), { fill }) : "")
        );
      }),
    );
    return picture(title, margin + side + 20, TOP + side + margin, [
      cells.join(""),
      element("rect", { x: margin, y: TOP, width: side, height: side, fill: "none", stroke: "#999" }),
      ...labels.map((name, i) => label(name, margin - 6, TOP + middle(i), { anchor: "end" })),
      ...labels.map((name, i) => label(name, margin + middle(i), TOP + side + 6, { anchor: "end", turned: true })),
      label("True", 14, TOP + side / 2, { turned: true }),
      label("Predicted", margin + side / 2, TOP + side + margin - 14),
    ]);
  });
}

/** What a ROC metric computed, as an SVG document. */
export function plotRoc(curves: Curve | Curves, options?: PlotOptions): string {
  const style = { title: "ROC", x: "False positive rate", y: "True positive rate", diagonal: true };
  return named("plotRoc", () => chart(curves[0], curves[1], style, options));
}

/** What a precision-recall curve metric computed, as an SVG document. */
export function plotPrecisionRecall(curves: Curve | Curves, options?: PlotOptions): string {
  const style = { title: "Precision and recall", x: "Recall", y: "Precision" };
  return named("plotPrecisionRecall", () => chart(curves[1], curves[0], style, options));
}

/** What a calibration curve metric computed, as an SVG document: a reliability diagram. */
export function plotCalibration(curve: CalibrationCurve, options?: PlotOptions): string {
  const style = { title: "Calibration", x: "Confidence", y: "Accuracy", diagonal: true, dots: true };
  return named("plotCalibration", () => chart(curve[0], curve[1], style, options));
}

interface Style {
  readonly title: string;
  readonly x: string;
  readonly y: string;
  readonly diagonal?: boolean;
  readonly dots?: boolean;
}

function chart(givenXs: unknown, givenYs: unknown, style: Style, options?: PlotOptions): string {
  if (!Array.isArray(givenXs) || !Array.isArray(givenYs) || givenXs.length !== givenYs.length) {
    throw new TypeError("expected a curve, as `await metric.compute()` gives");
  }
  const [xs, ys]: number[][][] = [givenXs, givenYs].map((given) => (Array.isArray(given[0]) ? given : [given]));
  const { labels, title } = pictureOptions(options, xs.length, { title: is.string.default(style.title) });
  const legend = xs.length > 1 || options?.labels ? labels : [];
  const [right, bottom] = [LEFT + SIDE, TOP + SIDE];
  const pen = (i: number): Record<string, string | number> => ({
    fill: "none",
    stroke: COLOURS[i % COLOURS.length],
    "stroke-width": 2,
    "stroke-dasharray": i < COLOURS.length ? "none" : 2 * Math.floor(i / COLOURS.length) + 2,
  });
  const lines = xs.map((_, i) => {
    const points = pixels(xs[i], ys[i]);
    const dots = style.dots ? points.map(([cx, cy]) => element("circle", { cx, cy, r: 3, fill: pen(i).stroke })) : [];
    return element("polyline", { points: points.join(" "), ...pen(i) }) + dots.join("");
  });
  const grid = times(6, (i) => {
    const [x, y, tick] = [LEFT + (i * SIDE) / 5, bottom - (i * SIDE) / 5, (i / 5).toFixed(1)];
    const rules = element("path", { d: `M${x} ${TOP}V${bottom}M${LEFT} ${y}H${right}`, stroke: "#ddd" });
    return rules + label(tick, x, bottom + 14) + label(tick, LEFT - 6, y, { anchor: "end" });
  });
  const width = right + 20 + (legend.length > 0 ? 34 + widthOf(legend) : 0);
  return picture(title, width, Math.max(bottom + 48, TOP + LINE * (legend.length + 1)), [
    ...grid,
    style.diagonal
      ? element("path", { d: `M${LEFT} ${bottom}L${right} ${TOP}`, stroke: "#999", "stroke-dasharray": 4 })
      : "",
    ...lines,
    ...legend.map((name, i) => {
      const y = TOP + LINE * (i + 0.5);
      return (
        element("path", { d: `M${right + 16} ${y}h20`, ...pen(i) }) + label(name, right + 42, y, { anchor: "start" })
      );
    }),
    label(style.x, LEFT + SIDE / 2, bottom + 34),
    label(style.y, 14, TOP + SIDE / 2, { turned: true }),
  ]);
}

/** The points to the nearest half pixel, without NaN or repeats, so that a million scores make a small picture. */
function pixels(xs: readonly number[], ys: readonly number[]): number[][] {
  const points: number[][] = [];
  const snapped = (share: number): number => Math.round(2 * share * SIDE) / 2;
  for (const [i, share] of xs.entries()) {
    const [x, y] = [LEFT + snapped(share), TOP + snapped(1 - ys[i])];
    const [lastX, lastY] = points.at(-1) ?? [];
    if (Number.isFinite(x + y) && (x !== lastX || y !== lastY)) points.push([x, y]);
  }
  return points;
}
