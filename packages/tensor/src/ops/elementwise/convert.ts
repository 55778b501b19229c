import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { castFloat } from "../../autograd/cast.ts";
import { differentiable } from "../../autograd/differentiable.ts";
import { context } from "../../core/context.ts";
import { type Device, isDevice, knownDevices } from "../../core/devices.ts";
import { DTYPES, type DType, isFloat, QUANTIZED } from "../../core/dtype.ts";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { asFloat, copy, isWhole, viewOf } from "../../primitives/copy.ts";
import { Formula, map } from "../../primitives/map.ts";
import { quantized } from "../../primitives/quantize.ts";
import { transfer } from "../../state/transfer.ts";
import { deviceType, dtypeType, input, op, tensorType } from "../op.ts";
import { convert } from "./pointwise.ts";

const meta = { category: "unary", takesHalves: true };

/**
 * Converts to a dtype at once: floats round to narrower floats and truncate toward zero to integers, and uint8
 * wraps. Or resolves to a copy on a device, which
 * is started if needed.
 */
export const to = op("to", {
  args: [input, t.union(dtypeType, deviceType).arg("target")],
  returns: t.union(tensorType, t.promise(tensorType)),
  meta: { ...meta, isAsync: (_: unknown, target: unknown): boolean => isDevice(target) && !context.buffering },
})
  .typed<{ (input: Tensor, dtype: DType): Tensor; (input: Tensor, device: Device): Promise<Tensor> }>()
  .implement((x, target) => {
    if (target === x.dtype) return sameValue([x]);
    if (isFloat(target as DType) && isFloat(x.dtype)) return castFloat([x], target as DType);
    if (dtypeType.accepts(target)) return map(conversions[target], [x], { dtype: target as DType });
    if (!isDevice(target)) {
      throw opError(`target must be ${dtypeType.name} | ${knownDevices()}, got ${JSON.stringify(target)}`, TypeError);
    }
    if (!context.buffering) return transfer(x, target);
    throw opError(`moving to ${target} is async and cannot be part of a compiled function or an op. Move it before.`);
  });

/**
 * A frozen float32 tensor that is stored in blocks of 32 whole numbers with a scale: 8.5 or 4.5 bits an element. Ops
 * read it as it is, and gradients flow past it to their other inputs.
 */
export const quantize = op("quantize", {
  args: [input, t.literal("int8", "int4").arg("format")],
  returns: tensorType,
  meta,
}).implement((x, format): Tensor => {
  if (!isFloat(x.dtype))
    throw opError(`input must be float32, not ${x.dtype}. Convert it with to("float32").`, TypeError);
  return quantized(asFloat(x, "float32"), QUANTIZED[format]);
});

/** A copy that can be assigned to. Gradients flow through it, and a quantised tensor stays so. */
export const clone = op("clone", { args: [input], returns: tensorType, meta }).implement((x) =>
  x.quantization && isWhole(x) ? quantized(x, x.view.storage.format) : copied([x]),
);

/** A view that no gradient flows through. */
export const detach = op("detach", { args: [input], returns: tensorType, meta }).implement((x) => viewOf(x));

const conversions = Object.fromEntries(
  DTYPES.map((dtype) => [dtype, new Formula((x: Expr): Expr => convert(x, dtype))]),
);

const sameValue = differentiable<[Tensor]>({ name: "to", forward: ([x]) => x, backward: (grad) => [grad] });
const copied = differentiable<[Tensor]>({ name: "clone", forward: ([x]) => copy(x), backward: (grad) => [grad] });
