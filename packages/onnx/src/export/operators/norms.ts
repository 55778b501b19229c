import { dimsFrom, type Operand, product, type Size, Unsupported, type Value } from "../graph/value.ts";
import { filled } from "./creation.ts";
import { reduce } from "./reductions.ts";
import { listOf, type Rows } from "./row.ts";

type Optional = Value | null;

interface Options {
  readonly eps: number;
  readonly training: boolean;
}

export const NORMS: Rows = {
  layerNorm(x: Operand, sizes: Size | readonly Size[], weight: Optional, bias: Optional, { eps }: Options) {
    const axis = -listOf(sizes).length;
    const scale = weight ?? filled(x.shape.slice(axis), 1);
    return x.op("LayerNormalization", scale, ...(bias ? [bias] : []), { axis, epsilon: eps });
  },
  rmsNorm(x: Operand, sizes: Size | readonly Size[], weight: Optional, { eps }: { eps: Size | null }) {
    const meanSquare = reduce("ReduceMean", x.op("Pow", 2), dimsFrom(-listOf(sizes).length, 0), true);
    return x.div(meanSquare.add(eps ?? 2 ** -23).op("Sqrt")).mul(weight ?? 1);
  },
  groupNorm(x: Operand, groups: Size, weight: Optional, bias: Optional, { eps }: Options) {
    const grouped = x.reshape([x.size(0), groups, product(x.shape.slice(1)).div(groups)]);
    const normal = grouped.op("InstanceNormalization", filled([groups], 1), filled([groups], 0), { epsilon: eps });
    return byChannel(normal.reshape(x.shape), x.ndim, weight, bias);
  },
  batchNorm(
    x: Operand,
    mean: Optional,
    variance: Optional,
    weight: Optional,
    bias: Optional,
    { eps, training }: Options,
  ) {
    if (!training) {
      const [scale, shift] = [weight ?? filled([x.size(1)], 1), bias ?? filled([x.size(1)], 0)];
      return x.op("BatchNormalization", scale, shift, mean, variance, { epsilon: eps });
    }
    if (mean)
      throw new Unsupported("updates its statistics although the model is in eval mode. Let it follow `this.training`");
    const average = (y: Value): Value => reduce("ReduceMean", y, [0, ...dimsFrom(2, x.ndim)], true);
    const centred = x.sub(average(x));
    return byChannel(centred.div(average(centred.mul(centred)).add(eps).op("Sqrt")), x.ndim, weight, bias);
  },
};

function byChannel(x: Value, rank: number, weight: Optional, bias: Optional): Value {
  const [scale, shift] = [weight, bias].map((each) => each?.unsqueeze(...dimsFrom(1, rank - 1)));
  return x.mul(scale ?? 1).add(shift ?? 0);
}
