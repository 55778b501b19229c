import {
  BLOCK,
  broadcastStrides,
  denseStrides,
  type Expr,
  type Format,
  type Layout,
  type Operand,
  type Operation,
  type Shape,
  sizeOf,
  type View,
} from "@kindling/graph";
import { opError } from "../core/errors.ts";
import { Formula } from "../primitives/map.ts";
import { append } from "../primitives/record.ts";

/** A primitive as it is recorded for one sample. */
export interface Primitive {
  readonly operation: Operation;
  readonly operands: readonly Operand[];
  readonly format: Format;
  readonly shape: Shape;
  readonly strides: readonly number[];
}

/** Gives an operand for all samples: spread over `shape`, by default its own, behind a dimension of samples. */
export type Lift = (operand: Operand, shape?: Shape) => Operand;

/**
 * The rule for each primitive. The samples are always the outermost dimension of the result, so that what an op has
 * worked out from one sample's strides holds for each. It gives the primitive to record in place of this one.
 */
export function forAllSamples(primitive: Primitive, size: number, lift: Lift): Primitive {
  const { operation, operands, format, shape, strides } = primitive;
  const length = sizeOf(shape);
  const all = (of: Operation, given: readonly Operand[]): Primitive => ({
    operation: of,
    operands: given,
    format,
    shape: shape.toSpliced(0, 0, size),
    strides: strides.toSpliced(0, 0, length),
  });
  const each = (): Operand[] => operands.map((operand) => lift(operand));
  switch (operation.kind) {
    case "map":
      return all(
        operation,
        operands.map((operand) => lift(operand, shape)),
      );
    case "reduce":
    case "contract":
    case "attention":
    case "output":
      return all(operation, each());
    case "scan":
    case "sort":
    case "scatter":
      return all({ ...operation, dim: operation.dim + 1 }, each());
    case "assemble": {
      const regions = operation.regions.map((region) => stacked(region, size, length));
      const shapes = [shape, ...operation.regions.map((region) => region.shape)].slice(-operands.length);
      const lifted = operands.map((operand, i) => lift(operand, shapes[i]));
      return all({ kind: "assemble", regions }, lifted);
    }
    case "quantize": {
      const { storage } = dense(each()[0] as View);
      const blocks = [storage.length / BLOCK, BLOCK];
      const operand = { storage, shape: blocks, strides: denseStrides(blocks), offset: 0 };
      return { operation, operands: [operand], format, shape: blocks, strides: operand.strides };
    }
    case "custom": {
      if ("takesBatches" in operation.source) {
        const merged = each().map((operand) => (operand.storage ? inOneBatch(dense(operand)) : operand));
        return inOneBatch(all(operation, merged));
      }
      // Nothing says what a user's kernel makes of another dimension, so it runs once for each sample.
      const lifted = each();
      const samples = Array.from({ length: size }, (_, i) => {
        const own = lifted.map((operand) => (operand.storage ? dense(sampleOf(operand, i)) : operand));
        return append(operation, own, format, shape, strides);
      });
      const regions = samples.map((_, i) => ({ shape, strides, offset: i * length }));
      return all({ kind: "assemble", regions }, samples);
    }
    default:
      throw opError("vmap has no rule for this op's kernel");
  }
}

/** A layout that repeats `size` times, `step` elements apart. */
export function stacked(layout: Layout, size: number, step: number, shape = layout.shape): Layout {
  const all = shape.toSpliced(0, 0, size);
  const strides = broadcastStrides(layout, all);
  strides[0] = step;
  return { shape: all, strides, offset: layout.offset };
}

export function sampleOf<V extends Layout>(all: V, index: number): V {
  const { shape, strides, offset } = all;
  return { ...all, shape: shape.slice(1), strides: strides.slice(1), offset: offset + index * strides[0] };
}

const identity = new Formula((x: Expr): Expr => x);

function dense(view: View): View {
  return append(identity.typedFor([view]), [view], view.storage.type, view.shape, denseStrides(view.shape));
}

/** Merges the first two dimensions of what is row-major. */
function inOneBatch<V extends Omit<Layout, "offset">>(all: V): V {
  const [samples, count, ...rest] = all.shape;
  const shape = [samples * count, ...rest];
  return { ...all, shape, strides: denseStrides(shape) };
}
