import { createRegistry, type MethodsOf, t } from "@kindling/dispatch";

declare module "@kindling/dispatch" {
  interface ArgLabels<T> {
    other: [other: T];
    weight: [weight: T];
    bias: [bias: T];
  }
}

// The methods come from the functions, whose signatures and bodies use the methods' owner.
export interface Tensor extends MethodsOf<Omit<typeof import("./ops.ts"), "cat" | "zeros">> {}

// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: this merge is what the test is about
export class Tensor {
  device = "cpu";
}

export const tensor = t.dispatched("Tensor", {
  is: (value) => value instanceof Tensor,
  key: (value: Tensor) => value.device,
});

export const { declare: op } = createRegistry<{ category: "math" | "shape" }>();
