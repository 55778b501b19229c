import { differentiable } from "../../../autograd/differentiable.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { inputPass } from "./input-pass.ts";
import { type Convolution, forwardPass, weightPass } from "./passes.ts";

// A convolution relates an input, a weight and an output. Each pass computes one from the other two, and its
// gradients are the other two passes.

type Pass = (operands: [Tensor, Tensor], convolution: Convolution) => Tensor;
type Gradient = (grad: Tensor, other: Tensor, convolution: Convolution) => Tensor;

export const convolve: Pass = bilinear(
  forwardPass,
  (output, weight, convolution) => convolveTransposed([output, weight], convolution),
  (output, input, convolution) => weightGradient([input, output], convolution),
);

export const convolveTransposed: Pass = bilinear(
  inputPass,
  (input, weight, convolution) => convolve([input, weight], convolution),
  (input, output, convolution) => weightGradient([input, output], convolution),
);

const weightGradient: Pass = bilinear(
  weightPass,
  (weight, output, convolution) => convolveTransposed([output, weight], convolution),
  (weight, input, convolution) => convolve([input, weight], convolution),
);

/** The gradient of each operand needs only the other operand. */
function bilinear(pass: Gradient, firstGradient: Gradient, secondGradient: Gradient): Pass {
  return differentiable<[Tensor, Tensor], Convolution>({
    name: "convolution",
    forward: ([first, second], convolution, { save, needs }) => {
      save(needs[1] ? first : null, needs[0] ? second : null);
      return pass(first, second, convolution);
    },
    backward: (grad, { saved: [first, second], attributes, needs }) => [
      needs[0] && firstGradient(grad, second, attributes),
      needs[1] && secondGradient(grad, first, attributes),
    ],
  });
}
