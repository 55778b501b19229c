import type { Optimizer } from "../core/optimizer.ts";
import { nonNegative, positiveCount, resolveOptions } from "../core/options.ts";
import { FormulaScheduler } from "./scheduler.ts";

export interface CosineAnnealingWarmRestartsOptions {
  /** The steps in the first cycle. */
  readonly t0: number;
  /** How many times longer each cycle is than the last: 1 by default. */
  readonly tMult?: number;
  /** The lowest rate: 0 by default. */
  readonly etaMin?: number;
}

/** Lowers the rate along half a cosine, then starts again from the top. */
export class CosineAnnealingWarmRestarts extends FormulaScheduler {
  constructor(optimizer: Optimizer, options: CosineAnnealingWarmRestartsOptions) {
    const rules = { t0: positiveCount, tMult: positiveCount, etaMin: nonNegative };
    const { t0, tMult, etaMin } = resolveOptions("CosineAnnealingWarmRestarts", options, rules, {
      tMult: 1,
      etaMin: 0,
    });
    super(
      "CosineAnnealingWarmRestarts",
      optimizer,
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
