import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { belowOne } from "../core/options.ts";
import { CycleScheduler, type MomentumOptions } from "./cycle.ts";
import { ofGroup, type PerGroup, perGroup } from "./scheduler.ts";

/** The momentum falls from 0.9 to 0.8 by default. */
export interface CyclicLROptions extends MomentumOptions {
  readonly baseLr: PerGroup<number>;
  readonly maxLr: PerGroup<number>;
  /** The steps in the rising half of a cycle: 2000 by default. The falling half is as long unless given. */
  readonly stepSizeUp?: number;
  readonly stepSizeDown?: number;
  /** The height of the cycles stays, halves with each cycle, or is multiplied by `gamma` with each step. */
  readonly mode?: "triangular" | "triangular2" | "exp_range";
  readonly gamma?: number;
  /** Replaces `mode`: the height, from the number of the cycle or, as `scaleMode` says, of the step. */
  readonly scaleFn?: (x: number) => number;
  readonly scaleMode?: "cycle" | "iterations";
}

const NAME = "CyclicLR";

/** Moves the rate up and down between `baseLr` and `maxLr`. Step it after every batch. */
export class CyclicLR extends CycleScheduler {
  constructor(optimizer: Optimizer, options: CyclicLROptions) {
    const settings = checkOptions(NAME, options, {
      baseLr: perGroup(NAME, optimizer, is.nonNegative),
      maxLr: perGroup(NAME, optimizer, is.nonNegative),
      stepSizeUp: is.positive.default(2000),
      stepSizeDown: is.optional(is.nonNegative),
      mode: is.oneOf("triangular", "triangular2", "exp_range").default("triangular"),
      gamma: is.nonNegative.default(1),
      scaleFn: is.optional(is.func),
      scaleMode: is.oneOf("cycle", "iterations").default("cycle"),
      cycleMomentum: is.boolean.default(true),
      baseMomentum: perGroup(NAME, optimizer, belowOne).default(0.8),
      maxMomentum: perGroup(NAME, optimizer, belowOne).default(0.9),
    });
    const { stepSizeUp: up, stepSizeDown: down = up, mode, gamma, scaleFn, scaleMode } = settings;
    const heightAt = (epoch: number): number => {
      const cycle = Math.floor(epoch / (up + down)) + 1;
      if (scaleFn) return scaleFn(scaleMode === "cycle" ? cycle : epoch);
      return { triangular: 1, triangular2: 0.5 ** (cycle - 1), exp_range: gamma ** epoch }[mode];
    };

    super(NAME, optimizer, settings, (epoch, index) => {
      const position = epoch % (up + down);
      const level = (position <= up ? position / up : (up + down - position) / down) * heightAt(epoch);
      const between = (from: PerGroup<number>, to: PerGroup<number>): number =>
        ofGroup(from, index) + (ofGroup(to, index) - ofGroup(from, index)) * level;
      return {
        lr: between(settings.baseLr, settings.maxLr),
        momentum: between(settings.maxMomentum, settings.baseMomentum),
      };
    });
  }
}
