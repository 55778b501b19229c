import { compile, type Device, full, noGrad, type Stateful, type Tensor, where } from "@kindling/tensor";
import {
  checkOptions,
  formula,
  is,
  isPlainObject,
  moveState,
  onRollback,
  settingChanged,
  stateFields,
  within,
} from "@kindling/tensor/internal";
import { gradientsOf, mapGradients } from "./clip.ts";
import type { Optimizer } from "./core/optimizer.ts";
import { assertTensor } from "./core/state-dict.ts";

export interface GradScalerOptions {
  /** 65536 by default. */
  readonly initScale?: number;
  /** The scale grows by `growthFactor` (2) after `growthInterval` (2000) good steps in a row. */
  readonly growthFactor?: number;
  readonly growthInterval?: number;
  /** What an overflow multiplies the scale by: 0.5 by default. */
  readonly backoffFactor?: number;
  /** When false, nothing is scaled or skipped, so that one loop serves both precisions. */
  readonly enabled?: boolean;
}

export interface GradScalerState {
  scale: Tensor;
  /** The good steps since the scale last changed. */
  growthTracker: Tensor;
}

/** Within these, the scale and its reciprocal are normal floats, so a run of overflows cannot leave it stuck at 0. */
const MIN_SCALE = 2 ** -126;
const MAX_SCALE = 2 ** 126;

const RULES = {
  initScale: is.numberThat("a number from 2^-126 to 2^126", (x) => x >= MIN_SCALE && x <= MAX_SCALE).default(2 ** 16),
  growthFactor: is.numberThat("a number above 1", (x) => x > 1).default(2),
  growthInterval: is.whole(1).default(2000),
  backoffFactor: is.numberThat("a number between 0 and 1", (x) => x > 0 && x < 1).default(0.5),
  enabled: is.boolean.default(true),
};

const countNonFinite = formula("optim.countNonFinite", (grad) => grad.abs().lt(Infinity).select(0, 1));
const rescale = formula("optim.rescale", (scale, factor) => scale.mul(factor).max(MIN_SCALE).min(MAX_SCALE));

/**
 * Dynamic loss scaling, which keeps small gradients from vanishing in float16. A step whose gradients overflowed
 * is skipped on the device, so nothing is read back. Each iteration calls `scale(loss).backward()`, then
 * `step(optimizer)` for each optimizer, then `update()`.
 */
export class GradScaler implements Stateful {
  readonly #options: Required<GradScalerOptions>;
  #state: GradScalerState | null = null;
  /** For each optimizer unscaled since the last update: its device flag, or null if it had no gradients. */
  #overflows = new Map<Optimizer, Tensor | null>();
  #stepped = new Set<Optimizer>();
  /** One whose `step` threw. Its gradients may be unscaled already, until a retry scales a new loss. */
  #failed: Optimizer | null = null;

  constructor(options: GradScalerOptions = {}) {
    this.#options = checkOptions(["GradScaler", this], options, RULES);
  }

  /** The loss times the current scale. */
  scale(loss: Tensor): Tensor {
    if (this.#failed) {
      this.#overflows.get(this.#failed)?.dispose();
      this.#overflows.delete(this.#failed);
      this.#failed = null;
    }
    return this.#options.enabled ? loss.mul(this.#stateOn(loss.device).scale) : loss;
  }

  /** Divides the gradients by the scale, ahead of `step`. Call it before clipping or inspecting them. */
  unscale(optimizer: Optimizer): void {
    if (!this.#options.enabled) return;
    if (this.#overflows.has(optimizer)) {
      throw new Error("GradScaler: these gradients are already unscaled. Call update() at the end of each iteration.");
    }
    this.#unscaleAndNote(optimizer);
  }

  /** Steps the optimizer, unless a gradient is not finite. A `closure` runs first, and its result is returned. */
  step(optimizer: Optimizer): void;
  step<R>(optimizer: Optimizer, closure: () => R): R;
  step<R>(optimizer: Optimizer, closure?: () => R): R | undefined {
    if (!this.#options.enabled) return optimizer.step(closure);
    const hadStepped = this.#stepped.has(optimizer);
    this.#failed = null;
    try {
      return optimizer.step(() => {
        const result = closure?.();
        this.guardStep(optimizer);
        return result;
      });
    } catch (error) {
      if (!hadStepped && this.#stepped.delete(optimizer)) this.#failed = optimizer;
      throw error;
    }
  }

  /** From inside a step's closure: has that step skipped if a gradient is not finite. */
  guardStep(optimizer: Optimizer): void {
    if (this.#stepped.has(optimizer)) {
      throw new Error("GradScaler: this optimizer has already stepped. Call update() at the end of each iteration.");
    }
    if (!this.#overflows.has(optimizer)) this.unscale(optimizer);
    optimizer.skipFlag = this.#overflows.get(optimizer) ?? null;
    this.#willChange();
    this.#stepped.add(optimizer);
  }

  /** Ends an iteration: lowers the scale after an overflow, and raises it after enough good steps. */
  update(): void {
    if (!this.#options.enabled) return;
    if (this.#overflows.size === 0) throw new Error("GradScaler: call step(optimizer) before update()");
    const flags = [...this.#overflows.values()].filter((overflow) => overflow !== null);
    if (flags.length > 0) this.#adjust(flags);
    this.#endIteration();
  }

  async getScale(): Promise<number> {
    return this.#options.enabled ? (this.#state?.scale.item() ?? this.#options.initScale) : 1;
  }

  stateDict(): GradScalerState {
    const { scale, growthTracker } = this.#state ?? this.#initialState();
    return { scale: scale.clone(), growthTracker: growthTracker.clone() };
  }

  loadStateDict(saved: GradScalerState): void {
    if (!isPlainObject(saved)) throw new TypeError("GradScaler.loadStateDict: this is not what stateDict() returns");
    assertTensor("GradScaler.loadStateDict: scale", saved.scale, { dtype: "float32", shape: [] });
    assertTensor("GradScaler.loadStateDict: growthTracker", saved.growthTracker, { dtype: "int32", shape: [] });
    const before = this.#state;
    onRollback(() => {
      this.#state = before;
    });
    this.#state = { scale: saved.scale.clone().keep(), growthTracker: saved.growthTracker.clone().keep() };
    settingChanged();
    this.#endIteration();
  }

  /** Moves the scale, to follow a model that has moved since the first step. */
  async to(device: Device): Promise<this> {
    await moveState(this, device);
    return this;
  }

  [stateFields](): Iterable<readonly [string, unknown]> {
    return Object.entries(this.#state ?? {});
  }

  /** One step, so that the note is undone with the gradients when a GPU reports a failure late. */
  readonly #unscaleAndNote = compile((optimizer: Optimizer): void => {
    this.#willChange();
    this.#overflows.set(optimizer, this.#unscale(optimizer.paramGroups.flatMap(({ params }) => params)));
  });

  readonly #unscale = compile((parameters: Tensor[]): Tensor | null =>
    noGrad(() => {
      const first = parameters.find((parameter) => parameter.numel() > 0 && parameter.grad);
      if (!first) return null;
      if (!this.#state) throw new Error("GradScaler: no loss has been scaled. Call scaler.scale(loss).backward().");
      if (parameters.some(({ dtype, grad }) => dtype === "float16" && grad)) {
        throw new TypeError(
          "GradScaler: float16 gradients would vanish when unscaled. Use float32 or bfloat16 parameters.",
        );
      }
      const inverse = this.#stateOn(first.device).scale.reciprocal();
      mapGradients(parameters, (grad) => grad.mul(inverse));
      const counts = gradientsOf(parameters).map((grad) => countNonFinite(grad).sum());
      return counts
        .reduce((a, b) => a.add(b))
        .gt(0)
        .keep();
    }),
  );

  readonly #adjust = compile((flags: Tensor[]): void => {
    const { growthFactor, growthInterval, backoffFactor } = this.#options;
    const { scale, growthTracker } = this.#stateOn(flags[0].device);
    const overflow = flags.reduce((a, b) => a.logicalOr(b));
    const streak = growthTracker.add(1).maskedFill(overflow, 0);
    const grows = streak.ge(growthInterval);
    scale.assign(where(overflow, rescale(scale, backoffFactor), where(grows, rescale(scale, growthFactor), scale)));
    growthTracker.assign(streak.maskedFill(grows, 0));
  });

  /** A whole iteration leaves these notes empty, so it can be replayed. A part of one keeps a flag, and is refused. */
  #willChange(): void {
    const [overflows, stepped] = [new Map(this.#overflows), new Set(this.#stepped)];
    within("trace", null, () =>
      onRollback(() => {
        this.#overflows = overflows;
        this.#stepped = stepped;
      }),
    );
  }

  #endIteration(): void {
    this.#willChange();
    for (const overflow of this.#overflows.values()) overflow?.dispose();
    this.#overflows.clear();
    this.#stepped.clear();
    this.#failed = null;
  }

  #initialState(device?: Device): GradScalerState {
    return {
      scale: full([], this.#options.initScale, { dtype: "float32", device }).keep(),
      growthTracker: full([], 0, { dtype: "int32", device }).keep(),
    };
  }

  #stateOn(device: Device): GradScalerState {
    this.#state ??= this.#initialState(device);
    const current = this.#state.scale.device;
    if (current === device) return this.#state;
    throw new Error(`GradScaler: the scale is on ${current}, not ${device}. Call \`await scaler.to("${device}")\`.`);
  }
}
