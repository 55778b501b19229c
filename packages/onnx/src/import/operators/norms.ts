import {
  avgPool1d,
  batchNorm,
  groupNorm,
  layerNorm,
  pad,
  rmsNorm,
  type Tensor,
  vectorNorm,
  where,
} from "@kindling/tensor";
import { resolveDim, sameNumbers } from "@kindling/tensor/internal";
import type { Node } from "../node.ts";
import { type Operators, operator, range } from "./operator.ts";

/** Statistics are always computed in float32, which is the default `stash_type`. */
function epsilonOf(node: Node): number {
  node.choice("stash_type", 1);
  return node.float("epsilon", 1e-5);
}

/** Divides by a norm, and leaves zeros as they are. */
export function unitLength(x: Tensor, norm: Tensor): Tensor {
  return x.div(where(norm.eq(0), 1, norm));
}

export const NORMS: Operators = {
  BatchNormalization: operator(
    ["tensor", "tensor", "tensor", "tensor", "tensor"],
    (node) => {
      const [eps, kept] = [node.float("epsilon", 1e-5), node.float("momentum", 0.9)];
      node.choice("spatial", 1);
      const inTraining = node.opset < 14 ? node.outputs.length > 1 : node.flag("training_mode");
      if (inTraining) node.noteTraining();
      return (x, weight, bias, mean, variance) => {
        // Statistics that are not the model's own cannot be updated, so then only the file can ask for training.
        const isTracked = mean.role === "buffer" && variance.role === "buffer";
        const training = node.trains(inTraining) && (inTraining || isTracked);
        const dims = [0, ...range(2, x.ndim)];
        const next = (old: Tensor, fresh: () => Tensor): Tensor =>
          training ? old.lerp(fresh(), 1 - kept) : old.clone();
        const statistics = node.outputs.includes(true, 1)
          ? [next(mean, () => x.mean(dims)), next(variance, () => x.var(dims, { correction: 0 }))]
          : [];
        const [runningMean, runningVar] = training && !isTracked ? [null, null] : [mean, variance];
        return [
          batchNorm(x, runningMean, runningVar, weight, bias, { training, momentum: 1 - kept, eps }),
          ...statistics,
        ];
      };
    },
    3,
  ),
  InstanceNormalization: operator(["tensor", "tensor", "tensor"], (node) => {
    const eps = node.float("epsilon", 1e-5);
    return (x, weight, bias) => groupNorm(x, x.size(1), weight, bias, { eps });
  }),
  GroupNormalization: operator(["tensor", "tensor", "tensor"], (node) => {
    const [groups, eps] = [node.int("num_groups"), epsilonOf(node)];
    return (x, weight, bias) => {
      // Before opset 21, there is one scale and one bias for each group.
      const perChannel = (each: Tensor): Tensor =>
        node.opset < 21 ? each.repeatInterleave(x.size(1) / each.numel()) : each;
      return groupNorm(x, groups, perChannel(weight), perChannel(bias), { eps });
    };
  }),
  LayerNormalization: operator(
    ["tensor", "tensor", "tensor?"],
    (node) => {
      const [axis, eps] = [node.int("axis", -1), epsilonOf(node)];
      return (x, weight, bias) => {
        const dims = range(resolveDim(axis, x.ndim), x.ndim);
        const shape = x.shape.slice(dims[0]);
        const fits = [weight, bias ?? weight].every((each) => sameNumbers(each.shape, shape));
        const y = fits
          ? layerNorm(x, shape, weight, bias, { eps })
          : layerNorm(x, shape, null, null, { eps })
              .mul(weight)
              .add(bias ?? 0);
        if (!node.outputs.includes(true, 1)) return y;
        return [y, x.mean(dims, { keepdim: true }), x.var(dims, { keepdim: true, correction: 0 }).add(eps).rsqrt()];
      };
    },
    3,
  ),
  RMSNormalization: operator(["tensor", "tensor"], (node) => {
    const [axis, eps] = [node.int("axis", -1), epsilonOf(node)];
    return (x, weight) => {
      const shape = x.shape.slice(resolveDim(axis, x.ndim));
      return sameNumbers(weight.shape, shape)
        ? rmsNorm(x, shape, weight, { eps })
        : rmsNorm(x, shape, null, { eps }).mul(weight);
    };
  }),
  LpNormalization: operator(["tensor"], (node) => {
    const [axis, p] = [node.int("axis", -1), node.choice("p", 2, 1)];
    return (x) => unitLength(x, vectorNorm(x, p, axis, { keepdim: true }));
  }),
  LRN: operator(["tensor"], (node) => {
    const [size, alpha, beta, bias] = [
      node.int("size"),
      node.float("alpha", 1e-4),
      node.float("beta", 0.75),
      node.float("bias", 1),
    ];
    return (x) => {
      const squares = pad(x.square().flatten(2).transpose(1, 2), [
        Math.floor((size - 1) / 2),
        Math.ceil((size - 1) / 2),
      ]);
      const means = avgPool1d(squares, size, { stride: 1 }).transpose(1, 2).reshape(x.shape);
      return x.div(means.mul(alpha).add(bias).pow(beta));
    };
  }),
};
