import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { FormulaScheduler } from "./scheduler.ts";

interface CosineOptions {
  /** The lowest rate: 0 by default. */
  readonly etaMin?: number;
}

export interface CosineAnnealingLROptions extends CosineOptions {
  /** The steps from the highest rate to the lowest. */
  readonly tMax: number;
}

/** Lowers the rate along half a cosine. After `tMax` steps it rises again. */
export class CosineAnnealingLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: CosineAnnealingLROptions) {
    const rules = { tMax: is.whole(1), etaMin: is.nonNegative.default(0) };
    const settings = checkOptions("CosineAnnealingLR", options, rules);
    const { tMax, etaMin } = settings;
    super("CosineAnnealingLR", optimizer, settings, (epoch, { lr, baseLr }) => {
      if (epoch === 0) return lr;
      const heightAt = (at: number): number => Math.cos((Math.PI * at) / (2 * tMax)) ** 2;
      const leavesLowest = (epoch - 1) % (2 * tMax) === tMax;
      if (leavesLowest) return lr + (baseLr - etaMin) * heightAt(epoch);
      return etaMin + ((lr - etaMin) * heightAt(epoch)) / heightAt(epoch - 1);
    });
  }
}

export interface CosineAnnealingWarmRestartsOptions extends CosineOptions {
  /** The steps in the first cycle. */
  readonly t0: number;
  /** How many times longer each cycle is than the last: 1 by default. */
  readonly tMult?: number;
}

/** Lowers the rate along half a cosine, then starts again from the top. */
export class CosineAnnealingWarmRestarts extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: CosineAnnealingWarmRestartsOptions) {
    const settings = checkOptions("CosineAnnealingWarmRestarts", options, {
      t0: is.whole(1),
      tMult: is.whole(1).default(1),
      etaMin: is.nonNegative.default(0),
    });
    const { t0, tMult, etaMin } = settings;
    super(
      "CosineAnnealingWarmRestarts",
      optimizer,
      settings,
      (epoch, { baseLr }) => etaMin + ((baseLr - etaMin) * (1 + Math.cos(Math.PI * progress(epoch, t0, tMult)))) / 2,
    );
  }
}

/** How far `epoch` is through its cycle. */
function progress(epoch: number, t0: number, tMult: number): number {
  if (tMult === 1) return (epoch % t0) / t0;
  let [position, length] = [epoch, t0];
  for (; position >= length; length *= tMult) position -= length;
  return position / length;
}
