import { batchNorm, buffer, scope, type Tensor, zeros } from "@kindling/tensor";
import { atomically, is, show } from "@kindling/tensor/internal";
import { assertSizes } from "../checks.ts";
import * as init from "../init/basic.ts";
import { reserve } from "../module/fields.ts";
import { layerError } from "../module/running.ts";
import { optionsOf } from "./layer.ts";
import { Norm } from "./norm.ts";

export interface BatchNormOptions {
  readonly eps?: number;
  /** The weight of each new batch in the running statistics; with null, all batches weigh the same. */
  readonly momentum?: number | null;
  readonly affine?: boolean;
  /** Without them, eval mode too uses the batch's own statistics. */
  readonly trackRunningStats?: boolean;
}

/** Not `#private`, which `clone` could not copy. */
const RANKS: unique symbol = Symbol();

export abstract class BatchNorm extends Norm {
  static override readonly stateNames: Readonly<Record<string, string>> = {
    runningMean: "running_mean",
    runningVar: "running_var",
    numBatchesTracked: "num_batches_tracked",
  };

  readonly numFeatures: number;
  momentum: number | null;
  runningMean: Tensor | null = null;
  runningVar: Tensor | null = null;
  numBatchesTracked: Tensor | null = null;
  /** @internal */
  readonly [RANKS]: readonly number[];

  constructor(ranks: readonly number[], numFeatures: number, options?: BatchNormOptions) {
    const { eps, momentum, affine, trackRunningStats } = optionsOf(new.target, options, {
      eps: is.nonNegative.default(1e-5),
      momentum: is.nullable(is.fraction).default(0.1),
      affine: is.boolean.default(true),
      trackRunningStats: is.boolean.default(true),
    });
    assertSizes(new.target.name, { numFeatures });
    super([numFeatures], { eps, weight: affine, bias: affine });
    this.numFeatures = numFeatures;
    this.momentum = momentum;
    this[RANKS] = ranks;
    reserve(this, "buffer", "runningMean", "runningVar", "numBatchesTracked");
    if (!trackRunningStats) return;
    scope(() => {
      this.runningMean = buffer(zeros([numFeatures]));
      this.runningVar = init.ones(buffer(zeros([numFeatures])));
      this.numBatchesTracked = buffer(zeros([], { dtype: "int32" }));
    });
  }

  resetRunningStats(): void {
    if (this.runningMean) init.zeros(this.runningMean);
    if (this.runningVar) init.ones(this.runningVar);
    if (this.numBatchesTracked) init.zeros(this.numBatchesTracked);
  }

  override resetParameters(): void {
    super.resetParameters();
    this.resetRunningStats();
  }

  forward(input: Tensor): Tensor {
    const { runningMean, runningVar, numBatchesTracked, weight, bias, momentum, eps, numFeatures } = this;
    if (!this[RANKS].includes(input.ndim) || input.shape[1] !== numFeatures) {
      const expected = `${this[RANKS].join(" or ")} dimensions, the second of size ${numFeatures}`;
      throw layerError(this, `the input must have ${expected}, but its shape is ${show(input.shape)}`);
    }
    if (!runningMean || !runningVar) return batchNorm(input, null, null, weight, bias, { training: true, eps });
    if (!this.training) return batchNorm(input, runningMean, runningVar, weight, bias, { eps });
    const train = (): Tensor => {
      const [mean, variance] = [runningMean, runningVar].map((stat) => (momentum === null ? stat.clone() : stat));
      const output = batchNorm(input, mean, variance, weight, bias, { training: true, momentum: momentum ?? 1, eps });
      const count = numBatchesTracked?.add(1);
      if (count && momentum === null) {
        // The count is on the device, so the op could not take it as its momentum: it gave the batch's statistics.
        runningMean.assign(runningMean.add(mean.sub(runningMean).div(count)));
        runningVar.assign(runningVar.add(variance.sub(runningVar).div(count)));
      }
      if (count) numBatchesTracked?.assign(count);
      return output;
    };
    return atomically(input.device, () => scope(train));
  }
}

/** Normalises each feature of `[batch, features]` or `[batch, features, length]` over the batch. */
export class BatchNorm1d extends BatchNorm {
  constructor(numFeatures: number, options?: BatchNormOptions) {
    super([2, 3], numFeatures, options);
  }
}

/** Normalises each channel of `[batch, channels, height, width]` over the batch and the pixels. */
export class BatchNorm2d extends BatchNorm {
  constructor(numFeatures: number, options?: BatchNormOptions) {
    super([4], numFeatures, options);
  }
}

/** Normalises each channel of `[batch, channels, depth, height, width]` over the batch and the voxels. */
export class BatchNorm3d extends BatchNorm {
  constructor(numFeatures: number, options?: BatchNormOptions) {
    super([5], numFeatures, options);
  }
}
