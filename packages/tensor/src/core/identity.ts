import { sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "./errors.ts";
import { Tensor } from "./tensor.ts";
import { VERSION } from "./version.ts";

const VERSION_KEY = Symbol.for("kindling.tensorVersion");

/** Like `instanceof Tensor`, but throws for a tensor of another copy of this package, which has its own devices. */
export function isTensor(value: unknown): value is Tensor {
  if (value instanceof Tensor) return true;
  if (typeof value !== "object" || value === null || !(VERSION_KEY in value)) return false;
  throw opError(
    `this tensor comes from a second copy of @kindling/tensor (version ${value[VERSION_KEY]}; this one is ${VERSION}). ` +
      "Find both with `npm ls @kindling/tensor`, and keep one, for example with `npm dedupe`.",
    TypeError,
  );
}

/** Throws unless `value` can stand in for `target`. */
export function assertAlike(target: Tensor, value: Tensor, name: string): void {
  if (!isTensor(value)) throw opError(`the ${name} must be a tensor, not ${typeof value}`, TypeError);
  if (!sameNumbers(target.shape, value.shape)) {
    throw opError(`the ${name} has shape ${formatShape(value.shape)}, but the tensor has ${formatShape(target.shape)}`);
  }
  if (target.dtype !== value.dtype) {
    throw opError(`the ${name} is ${value.dtype}, but the tensor is ${target.dtype}. Convert it with to().`, TypeError);
  }
  if (target.view.storage.stream !== value.view.storage.stream) {
    throw opError(`the ${name} is on ${value.device}, but the tensor is on ${target.device}. Move it with to().`);
  }
}
