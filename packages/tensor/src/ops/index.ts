import { Tensor } from "../core/tensor.ts";
import * as methods from "./methods.ts";

export * from "./create/functions.ts";
export * from "./elementwise/functions.ts";
export * from "./indexing/functions.ts";
export * from "./layers/functions.ts";
export * from "./linalg/functions.ts";
export * from "./methods.ts";
export * from "./reduce/functions.ts";
export * from "./shape/functions.ts";

for (const [name, fn] of Object.entries<unknown>(methods)) {
  Object.defineProperty(Tensor.prototype, name, {
    value(this: Tensor, ...args: unknown[]): unknown {
      return (fn as (...args: unknown[]) => unknown)(this, ...args);
    },
    configurable: true,
    writable: true,
  });
}
