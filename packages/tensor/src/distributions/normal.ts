import type { Shape } from "@kindling/graph";
import { stateFields } from "../core/children.ts";
import { isHalf } from "../core/dtype.ts";
import { isTensor } from "../core/identity.ts";
import { broadcastShapes } from "../core/shape.ts";
import type { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { randn } from "../ops/create/random.ts";
import { checkOptions } from "../options/check.ts";
import * as is from "../options/is.ts";
import { asTensor, constraint, Distribution, type DistributionOptions } from "./distribution.ts";

const LOG_ROOT_TWO_PI = 0.9189385332046728;

const assertScale = constraint("scale must be above 0", (scale) => scale.gt(0));

/** The normal distribution with mean `loc` and standard deviation `scale`, which broadcast. */
export class Normal extends Distribution {
  readonly batchShape: Shape;
  private readonly centre: Tensor;
  private readonly spread: Tensor;

  constructor(loc: Tensor | number, scale: Tensor | number, options?: DistributionOptions) {
    super();
    const { validateArgs } = checkOptions("Normal", options, { validateArgs: is.boolean.default(true) });
    const device = [loc, scale].find(isTensor)?.device;
    [this.centre, this.spread, this.batchShape] = runOp("Normal", (): [Tensor, Tensor, Shape] => {
      const [mean, width] = [asTensor("loc", loc, device), asTensor("scale", scale, device)];
      if (validateArgs) assertScale(width);
      return [mean, width, broadcastShapes(mean.shape, width.shape)];
    });
  }

  get loc(): Tensor {
    return this.centre.expand(this.batchShape);
  }

  get scale(): Tensor {
    return this.spread.expand(this.batchShape);
  }

  get mean(): Tensor {
    return this.loc;
  }

  get mode(): Tensor {
    return this.loc;
  }

  get stddev(): Tensor {
    return this.scale;
  }

  get variance(): Tensor {
    return runOp("variance", () => this.scale.square());
  }

  logProb(value: Tensor | number): Tensor {
    return runOp("logProb", () => {
      const score = asTensor("the value", value, this.centre.device).sub(this.centre).div(this.spread);
      return score.square().mul(-0.5).sub(this.spread.log().add(LOG_ROOT_TWO_PI));
    });
  }

  entropy(): Tensor {
    return runOp("entropy", () => this.scale.log().add(0.5 + LOG_ROOT_TWO_PI));
  }

  [stateFields](): [name: string, value: unknown][] {
    return Object.entries({ loc: this.centre, scale: this.spread });
  }

  /** @internal */
  override divergenceFrom(other: Distribution): Tensor | null {
    if (!(other instanceof Normal)) return null;
    const ratio = this.spread.div(other.spread);
    const distance = this.centre.sub(other.centre).div(other.spread);
    return ratio.square().add(distance.square()).sub(1).mul(0.5).sub(ratio.log());
  }

  protected draw(shape: Shape): Tensor {
    const { device } = this.centre;
    const { dtype } = this.centre.ndim > 0 ? this.centre : this.spread;
    return randn(shape, { device, dtype: isHalf(dtype) ? dtype : "float32" })
      .mul(this.spread)
      .add(this.centre);
  }
}
