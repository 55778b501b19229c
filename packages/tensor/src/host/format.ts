import type { Shape } from "@kindling/graph";
import { context } from "../core/context.ts";
import { type DType, isFloat } from "../core/dtype.ts";
import { formatShape } from "../core/errors.ts";
import { scope } from "../core/scope.ts";
import type { Tensor } from "../core/tensor.ts";
import { viewOf } from "../primitives/copy.ts";
import { canReadSync } from "./read.ts";

const SUMMARY_THRESHOLD = 1000;
const EDGE_ITEMS = 3;
const LINE_WIDTH = 100;
const PREFIX = "tensor(";

/** PyTorch's layout. Of a large tensor only the edges are read and shown. */
export function formatTensor(tensor: Tensor): string {
  const { shape, dtype } = tensor;
  if (tensor.isDisposed) return `${PREFIX}freed, shape=${formatShape(shape)}, dtype=${dtype})`;
  const readable = canReadSync(tensor) && !context.batch && tensor.numel() > 0;
  const cut = shape.map((size) => tensor.numel() > SUMMARY_THRESHOLD && size > 2 * EDGE_ITEMS);
  const notes = [
    readable && formatValues(tensor, cut),
    (!readable || cut.includes(true)) && `shape=${formatShape(shape)}`,
    dtype !== "float32" && `dtype=${dtype}`,
    tensor.quantization && `quantization=${tensor.quantization}`,
    tensor.device !== "cpu" && `device=${tensor.device}`,
    tensor.requiresGrad && context.gradEnabled && "requiresGrad=true",
  ];
  return `${PREFIX}${notes.filter(Boolean).join(", ")})`;
}

function formatValues(tensor: Tensor, cut: readonly boolean[]): string {
  const { shape, strides, offset } = tensor.view;
  // A cut dimension becomes two: which edge, and the place within it.
  const edges = {
    shape: shape.flatMap((size, dim) => (cut[dim] ? [2, EDGE_ITEMS] : [size])),
    strides: strides.flatMap((stride, dim) => (cut[dim] ? [(shape[dim] - EDGE_ITEMS) * stride, stride] : [stride])),
    offset,
  };
  const cells = formatNumbers(Array.from(scope(() => viewOf(tensor, edges).dataSync())), tensor.dtype);
  const shown = shape.map((size, dim) => (cut[dim] ? 2 * EDGE_ITEMS : size));
  return arrange(cells, shown, cut, PREFIX.length);
}

/** All in one notation and one width. */
function formatNumbers(values: number[], dtype: DType): string[] {
  const sizes = values.filter((value) => Number.isFinite(value) && value !== 0).map(Math.abs);
  const largest = sizes.reduce((a, b) => Math.max(a, b), 0);
  const smallest = sizes.reduce((a, b) => Math.min(a, b), Infinity);
  const whole = sizes.every(Number.isInteger);
  const scientific = isFloat(dtype) && (largest >= 1e8 || smallest < 1e-4);
  const texts = values.map((value) => {
    if (dtype === "bool") return String(value !== 0);
    if (scientific && Number.isFinite(value)) return value.toExponential(4);
    return whole ? String(value) : value.toFixed(4);
  });
  const width = texts.reduce((widest, text) => Math.max(widest, text.length), 0);
  return texts.map((text) => text.padStart(width));
}

function arrange(cells: string[], shape: Shape, cut: readonly boolean[], indent: number): string {
  if (shape.length === 0) return cells[0];
  const step = cells.length / shape[0];
  const items = Array.from({ length: shape[0] }, (_, i) =>
    arrange(cells.slice(i * step, (i + 1) * step), shape.slice(1), cut.slice(1), indent + 1),
  );
  if (cut[0]) items.splice(EDGE_ITEMS, 0, "...");
  const perLine = shape.length > 1 ? 1 : Math.max(1, Math.floor((LINE_WIDTH - indent) / (cells[0].length + 2)));
  const lineBreak = `,${"\n".repeat(Math.max(1, shape.length - 1))}${" ".repeat(indent + 1)}`;
  return `[${items.map((item, i) => (i === 0 ? "" : i % perLine === 0 ? lineBreak : ", ") + item).join("")}]`;
}
