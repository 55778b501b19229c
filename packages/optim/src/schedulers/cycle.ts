import { check, is } from "@kindling/tensor/internal";
import type { ParamGroup } from "../core/groups.ts";
import type { Optimizer } from "../core/optimizer.ts";
import { LRScheduler, type PerGroup, type SchedulerState } from "./scheduler.ts";

/** A group's rate and momentum at `epoch`. */
export type CycleRule = (epoch: number, index: number) => { lr: number; momentum: number };

export interface MomentumOptions {
  /** By default the momentum falls from `maxMomentum` to `baseMomentum` as the rate rises. */
  readonly cycleMomentum?: boolean;
  readonly baseMomentum?: PerGroup<number>;
  readonly maxMomentum?: PerGroup<number>;
}

type WithMomentum = ParamGroup & { momentum?: number; betas?: readonly [number, number] };

/** A scheduler that sets the rate outright, and may move the momentum, or Adam's first beta, against it. */
export abstract class CycleScheduler extends LRScheduler {
  readonly #rule: CycleRule;
  /** Empty unless it cycles the momentum. */
  readonly #cycled: readonly WithMomentum[];

  protected constructor(name: string, optimizer: Optimizer, settings: MomentumOptions, rule: CycleRule) {
    const { cycleMomentum } = settings;
    if (cycleMomentum && !("momentum" in optimizer.defaults || "betas" in optimizer.defaults)) {
      throw new TypeError(`${name}: ${optimizer.name} has no momentum to cycle. Pass cycleMomentum: false.`);
    }
    super(name, optimizer, settings);
    this.#rule = rule;
    this.#cycled = cycleMomentum ? optimizer.paramGroups : [];
    this.rewind();
    this.step();
    this.baseLrs = this.getLastLr();
    for (const group of optimizer.paramGroups) group.initialLr = group.lr;
  }

  protected advance(): void {
    const points = this.baseLrs.map((_, index) => this.#rule(this.lastEpoch, index));
    this.setLrs(points.map(({ lr }) => lr));
    this.#setMomentums(points.map(({ momentum }) => momentum));
  }

  override stateDict(): SchedulerState {
    return { ...super.stateDict(), momentums: this.#cycled.map(({ betas, momentum }) => betas?.[0] ?? momentum) };
  }

  override loadStateDict(saved: SchedulerState): void {
    super.loadStateDict(saved);
    this.#setMomentums(saved.momentums as number[]);
  }

  /** @internal */
  override checkState(saved: SchedulerState): void {
    super.checkState(saved);
    check(`${this.name}.loadStateDict`, "momentums", saved.momentums, is.listOf(is.finite, this.#cycled.length));
  }

  #setMomentums(momentums: readonly number[]): void {
    for (const [index, group] of this.#cycled.entries()) {
      if (group.betas) group.betas = [momentums[index], group.betas[1]];
      else group.momentum = momentums[index];
    }
  }
}
