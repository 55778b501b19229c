import { denseStrides, type Operand, type Operation, type Origin, type Shape, type Stream } from "@kindling/graph";
import { context } from "../core/context.ts";
import { type Device, deviceOf, streamOf } from "../core/devices.ts";
import { type DType, scalarTypeOf } from "../core/dtype.ts";
import { callSite, opError } from "../core/errors.ts";
import { Tensor } from "../core/tensor.ts";

/** The layout and type of a primitive's result, which is always dense. */
export interface Result {
  readonly shape: Shape;
  readonly dtype: DType;
  /** Row-major by default. */
  readonly strides?: readonly number[];
  /** Only matters when no operand is a tensor. */
  readonly device?: Device;
}

/** Buffers one node. Primitives are not differentiated, and must be called inside an op. */
export function record(operation: Operation, operands: readonly Operand[], result: Result): Tensor {
  const { origin } = context;
  if (!origin) throw new Error("a primitive was used outside of an op");
  const { shape, dtype, strides = denseStrides(shape) } = result;
  const stream = commonStream(operands) ?? streamOf(result.device);
  if (operation.kind === "map" && operation.fn.hasGuard) origin.trace ??= traceOf(origin, stream);
  const output = stream.record(operation, operands, scalarTypeOf(dtype), shape, strides, origin);
  context.segment?.add({ operation, operands, output, origin });
  return Tensor.of(output, dtype);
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
  const { callSites } = context;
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
