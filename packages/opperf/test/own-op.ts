import { definePointwise } from "@kindling/tensor";

definePointwise("imported", { args: ["input"], value: (x) => x.mul(x), gradients: [(grad, x) => grad.mul(x).mul(2)] });
