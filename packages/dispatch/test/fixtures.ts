import { t } from "../src/index.ts";

export class Tensor {
  device: string;
  constructor(device = "cpu") {
    this.device = device;
  }
}

export const tensor = t.dispatched("Tensor", {
  is: (value) => value instanceof Tensor,
  key: (value: Tensor) => value.device,
  mixedHint: (keys) => `Move one with await t.to("${keys[0]}")`,
});

export const anything = t.custom("anything", () => true);
export const cpu = new Tensor();
export const gpu = new Tensor("webgpu");

/** A function as a JavaScript caller has it. */
export const untyped = (fn: (...args: never) => unknown) => fn as (...args: unknown[]) => unknown;
