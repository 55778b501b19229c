import {
  denseStrides,
  type Expr,
  type Format,
  type Operand,
  type Operation,
  type Origin,
  ScalarFunction,
  type ScalarType,
  type Shape,
  type Stream,
  type View,
} from "@kindling/graph";
import { context } from "../core/context.ts";
import { type Device, deviceOf, streamOf } from "../core/devices.ts";
import { type DType, FORMAT_OF, scalarTypeOf } from "../core/dtype.ts";
import { callSite, opError } from "../core/errors.ts";
import { Tensor } from "../core/tensor.ts";

/** The layout and type of a primitive's result, which is always dense. */
export interface Result {
  readonly shape: Shape;
  readonly dtype: DType;
  /** By default, that of the dtype. */
  readonly format?: Format;
  /** Row-major by default. */
  readonly strides?: readonly number[];
  /** Only matters when no operand is a tensor. */
  readonly device?: Device;
}

/** Buffers one node. Primitives are not differentiated, and must be called inside an op. */
export function record(operation: Operation, operands: readonly Operand[], result: Result): Tensor {
  const { shape, dtype, format = FORMAT_OF[dtype], strides = denseStrides(shape), device } = result;
  if (operation.kind === "map" || TAKES_ANY_FORMAT.has(operation.kind)) {
    return Tensor.of(append(operation, operands, format, shape, strides, device), dtype);
  }
  const inWords = operands.map((operand) => (operand.storage ? inFormat(operand, operand.storage.type) : operand));
  return Tensor.of(inFormat(append(operation, inWords, scalarTypeOf(dtype), shape, strides, device), format), dtype);
}

/** The kernels of the other kinds read and write four bytes. */
const TAKES_ANY_FORMAT: ReadonlySet<Operation["kind"]> = new Set(["map", "reduce", "contract", "assemble", "quantize"]);
const copies: Partial<Record<ScalarType, Operation>> = {};

/** The view itself or a copy, in which what is broadcast stays so. */
function inFormat(view: View, format: Format): View {
  const { storage, shape } = view;
  if (storage.format === format) return view;
  const { type } = storage;
  copies[type] ??= { kind: "map", fn: new ScalarFunction([type], (x: Expr): Expr => x) };
  const distinct = shape.map((size, dim) => (view.strides[dim] === 0 ? Math.min(size, 1) : size));
  const strides = denseStrides(distinct);
  const copy = append(copies[type], [{ ...view, shape: distinct }], format, distinct, strides);
  return { ...copy, shape, strides: strides.map((stride, dim) => (distinct[dim] < shape[dim] ? 0 : stride)) };
}

/** Buffers a node as it is given. */
export function append(
  operation: Operation,
  operands: readonly Operand[],
  format: Format,
  shape: Shape,
  strides: readonly number[],
  device?: Device,
): View {
  const { origin, batch } = context;
  if (batch) return batch.append(operation, operands, format, shape, strides, device);
  if (!origin) throw new Error("a primitive was used outside of an op");
  const stream = commonStream(operands) ?? streamOf(device);
  if (operation.kind === "map" && operation.fn.hasGuard) origin.trace ??= traceOf(origin, stream);
  const output = stream.record(operation, operands, format, shape, strides, origin);
  context.segment?.add({ operation, operands, output, origin });
  return output;
}

const MOST_CALL_SITES = 4096;

/** On the CPU, an eager op fails while its caller is still on the stack. */
const WHEN_THROWN = {
  get stack(): string | undefined {
    return callSite().stack;
  },
};

/** Capturing a stack costs as much as several ops, so a compiled function does it once for each place in its plan. */
function traceOf(origin: Origin, stream: Stream): Origin["trace"] {
  const callSites = context.memos?.callSites;
  if (!callSites) return stream.inFlight ? callSite() : WHEN_THROWN;
  const known = callSites.get(stream.buffered);
  if (known?.op === origin.op && known.layer === origin.layer) return known.trace;
  if (callSites.size === MOST_CALL_SITES) callSites.clear();
  callSites.set(stream.buffered, origin);
  // Only the text, as an error would keep the frames' objects alive.
  return { stack: callSite().stack };
}

function commonStream(operands: readonly Operand[]): Stream | undefined {
  let common: Stream | undefined;
  for (let i = 0; i < operands.length; i++) {
    const stream = operands[i].storage?.stream;
    if (stream && common && stream !== common) {
      const [first, second] = [deviceOf(common), deviceOf(stream)];
      throw opError(
        first === second
          ? `the tensors are on two different ${first} backends. Move the older ones with \`await t.to("${first}")\`.`
          : `the tensors are on ${first} and ${second}. Move one with \`await t.to("${first}")\`.`,
      );
    }
    common ??= stream;
  }
  return common;
}
