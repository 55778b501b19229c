import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { FormulaScheduler } from "./scheduler.ts";

export interface CosineAnnealingLROptions {
  /** The steps from the highest rate to the lowest. */
  readonly tMax: number;
  /** The lowest rate: 0 by default. */
  readonly etaMin?: number;
}

/** Lowers the rate along half a cosine. After `tMax` steps it rises again. */
export class CosineAnnealingLR extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: CosineAnnealingLROptions) {
    const rules = { tMax: is.whole(1), etaMin: is.nonNegative.default(0) };
    const { tMax, etaMin } = checkOptions("CosineAnnealingLR", options, rules);
    super("CosineAnnealingLR", optimizer, (epoch, { lr, baseLr }) => {
      if (epoch === 0) return lr;
      const heightAt = (at: number): number => Math.cos((Math.PI * at) / (2 * tMax)) ** 2;
      const leavesLowest = (epoch - 1) % (2 * tMax) === tMax;
      if (leavesLowest) return lr + (baseLr - etaMin) * heightAt(epoch);
      return etaMin + ((lr - etaMin) * heightAt(epoch)) / heightAt(epoch - 1);
    });
  }
}
