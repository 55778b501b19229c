import { formatShape, opError } from "../../../core/errors.ts";

/** How a window slides along one spatial dimension. Spatial dimensions follow the batch and the channels. */
export interface Sliding {
  readonly input: number;
  /** The number of places that the window takes. */
  readonly output: number;
  /** The number of taps. */
  readonly kernel: number;
  readonly stride: number;
  readonly dilation: number;
  /** How far before the input the first window starts. */
  readonly padding: number;
}

export const FIRST_SPATIAL = 2;

/** Windows with more taps than this are reduced by a loop. Smaller ones are written out, and so fuse like any map. */
export const MAX_UNROLLED_TAPS = 16;

/** From the first tap of a window to its last. */
export function spanOf({ kernel, dilation }: Pick<Sliding, "kernel" | "dilation">): number {
  return (kernel - 1) * dilation + 1;
}

/** From the start of the first window to the end of the last. */
export function reachOf(sliding: Sliding): number {
  return (sliding.output - 1) * sliding.stride + spanOf(sliding);
}

/** The most windows that can hold one position. */
export function overlapOf(sliding: Sliding): number {
  return Math.min(sliding.output, Math.ceil(spanOf(sliding) / sliding.stride));
}

/** `output` windows side by side that cover the input exactly. */
export function tiling(input: number, output: number): Sliding {
  return { input, output, kernel: input / output, stride: input / output, dilation: 1, padding: 0 };
}

export function isTiling({ input, output, kernel, stride, dilation, padding }: Sliding): boolean {
  return padding === 0 && dilation === 1 && input === output * kernel && (stride === kernel || output === 1);
}

/** Throws if the window does not fit into the padded input. */
export function assertFits(slidings: readonly Sliding[]): void {
  if (slidings.every(({ output }) => output > 0)) return;
  const list = (pick: (sliding: Sliding) => number): string => formatShape(slidings.map(pick));
  throw opError(
    `the kernel spans ${list(spanOf)}, which is more than the input's spatial size ${list(({ input }) => input)} ` +
      `with padding ${list(({ padding }) => padding)}. Use a larger input, a smaller kernel or more padding.`,
  );
}
