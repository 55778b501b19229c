import { denseStrides, type Node, type Operand, type Operation, type Shape, type Stream } from "@kindling/graph";
import { context } from "../core/context.ts";
import { type DType, scalarTypeOf } from "../core/dtype.ts";
import { opError } from "../core/errors.ts";
import { Tensor } from "../core/tensor.ts";
import { type Device, deviceOf, streamOf } from "../execution/devices.ts";

/** The layout and type of a primitive's result, which is always dense. */
export interface Result {
  readonly shape: Shape;
  readonly dtype: DType;
  /** Row-major by default. */
  readonly strides?: readonly number[];
  /** Only matters when no operand is a tensor. */
  readonly device?: Device;
}

/** All that it takes to record a primitive again. */
export type Recorded = Pick<Node, "operation" | "operands" | "output" | "origin">;

/** Buffers one node. Primitives are not differentiated, and must be called inside an op. */
export function record(operation: Operation, operands: readonly Operand[], result: Result): Tensor {
  const { origin } = context;
  if (!origin) throw new Error("a primitive was used outside of an op");
  const { shape, dtype, strides = denseStrides(shape) } = result;
  const stream = commonStream(operands) ?? streamOf(result.device);
  const output = stream.record(operation, operands, scalarTypeOf(dtype), shape, strides, origin);
  context.block?.add({ operation, operands, output, origin });
  return Tensor.of(output, dtype);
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
