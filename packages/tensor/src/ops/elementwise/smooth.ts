import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import type { Tensor } from "../../core/tensor.ts";
import { input, op, tensorType } from "../op.ts";
import { unary } from "./declare.ts";
import { fusedGradient } from "./fused-gradient.ts";
import { pointwise } from "./pointwise.ts";
import { where } from "./where.ts";

// The smooth activations.

const activation = { args: [input], returns: tensorType, meta: { category: "activation" } } as const;

/** The height of the normal density. */
const NORMAL_PEAK = 1 / Math.sqrt(2 * Math.PI);

// The tanh form of GELU is x · sigmoid(LINEAR · x + CUBIC · x³), which takes one exp and never cancels.
const LINEAR = 2 * Math.sqrt(2 / Math.PI);
const CUBIC = LINEAR * 0.044715;

/** `1 / (1 + exp(-x))`. */
export const sigmoid = unary(
  "sigmoid",
  {
    value: (x) => x.sigmoid(),
    saves: "output",
    gradients: [
      fusedGradient(
        (grad, y) => grad.mul(y.mul(oneMinus(y))),
        (y) => y.mul(-2).add(1),
      ),
    ],
  },
  "activation",
);

/** The hyperbolic tangent. */
export const tanh = unary(
  "tanh",
  {
    value: (x) => x.tanh(),
    saves: "output",
    gradients: [
      fusedGradient(
        (grad, y) => grad.mul(oneMinus(y.mul(y))),
        (y) => y.mul(-2),
      ),
    ],
  },
  "activation",
);

/** `x * sigmoid(x)`. */
export const silu = unary(
  "silu",
  {
    value: (x) => x.mul(x.sigmoid()),
    gradients: [
      fusedGradient(
        (grad, x) => grad.mul(gatedSlope(x, x.sigmoid())),
        (x) => gatedCurvature(x, x, 1, 0),
      ),
    ],
  },
  "activation",
);

/** `x` times the normal distribution function of `x`, or with `"tanh"` an approximation of that. */
export const gelu = /* @__PURE__ */ op("gelu", {
  ...activation,
  options: { approximate: t.literal("none", "tanh").default("none") },
}).implement((x, { approximate }) => (approximate === "tanh" ? tanhGelu(x) : exactGelu(x)));

const exactGelu = pointwise({
  value: (x) => x.mul(normalDistribution(x)),
  gradients: [
    fusedGradient(
      (grad, x) => grad.mul(x.mul(NORMAL_PEAK).fma(x.mul(x).mul(-0.5).exp(), normalDistribution(x))),
      (x) => x.square().mul(-0.5).exp().mul(x.square().sub(2)).mul(-NORMAL_PEAK),
    ),
  ],
});

const tanhGelu = pointwise({
  value: (x) => x.mul(oddCubic(x, LINEAR, CUBIC).sigmoid()),
  gradients: [
    fusedGradient(
      (grad, x) => {
        const gate = oddCubic(x, LINEAR, CUBIC).sigmoid();
        return grad.mul(gatedSlope(oddCubic(x, LINEAR, 3 * CUBIC), gate));
      },
      (x) => {
        const cubic = x.square().mul(CUBIC);
        return gatedCurvature(x, x.mul(cubic.add(LINEAR)), cubic.mul(3).add(LINEAR), x.mul(6 * CUBIC));
      },
    ),
  ],
});

/** `log(1 + exp(beta * x)) / beta`, and just `x` where `beta * x` is above `threshold`. */
export const softplus = /* @__PURE__ */ op("softplus", {
  ...activation,
  options: { beta: t.number.default(1), threshold: t.number.default(20) },
}).implement((x, { beta, threshold }) => scaledSoftplus(x, beta, threshold));

const scaledSoftplus = pointwise({
  value(x, beta, threshold) {
    const scaled = x.mul(beta);
    return scaled.gt(threshold).select(x, logOnePlusExp(scaled).div(beta));
  },
  gradients: [(grad, x, beta, threshold) => where(x.mul(beta).gt(threshold), grad, grad.mul(x.mul(beta).sigmoid()))],
});

/** `log(sigmoid(x))`, without underflow. */
export const logsigmoid = unary(
  "logsigmoid",
  { value: (x) => logOnePlusExp(x.neg()).neg(), gradients: [(grad, x) => grad.mul(x.neg().sigmoid())] },
  "activation",
);

/** `x * tanh(softplus(x))`. */
export const mish = unary(
  "mish",
  { value: (x) => x.mul(logOnePlusExp(x).tanh()), gradients: [mishGradient] },
  "activation",
);

function mishGradient(grad: Tensor, x: Tensor): Tensor {
  const gate = softplus(x).tanh();
  const gateSlope = gate.square().neg().add(1).mul(x.sigmoid());
  return grad.mul(gate.add(x.mul(gateSlope)));
}

export function oneMinus(x: Expr): Expr {
  return x.fma(-1, 1);
}

function logOnePlusExp(x: Expr): Expr {
  return x.lt(0).select(0, x).add(x.abs().neg().exp().log1p());
}

function normalDistribution(x: Expr): Expr {
  return x.mul(Math.SQRT1_2).erf().fma(0.5, 0.5);
}

function oddCubic(x: Expr, linear: number, cubic: number): Expr {
  return x.mul(x.mul(x).fma(cubic, linear));
}

/** The derivative of x · sigmoid(u), given x · u′ and sigmoid(u). */
function gatedSlope(xTimesSlope: Expr, gate: Expr): Expr {
  return gate.mul(oneMinus(gate)).fma(xTimesSlope, gate);
}

/** The second derivative of x · sigmoid(u), given u and its two derivatives. */
function gatedCurvature(x: Tensor, u: Tensor, slope: Tensor | number, bend: Tensor | number): Tensor {
  const [gate, rest] = [u.sigmoid(), u.neg().sigmoid()];
  const throughGate = x.mul(slope).mul(rest.sub(gate)).add(2).mul(slope);
  return gate.mul(rest).mul(throughGate.add(x.mul(bend)));
}
