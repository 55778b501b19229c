import { checkOptions, is } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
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
    const { t0, tMult, etaMin } = checkOptions("CosineAnnealingWarmRestarts", options, {
      t0: is.whole(1),
      tMult: is.whole(1).default(1),
      etaMin: is.nonNegative.default(0),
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
