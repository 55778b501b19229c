import { opError } from "./errors.ts";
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
