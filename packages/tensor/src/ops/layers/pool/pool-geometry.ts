import { t } from "@kindling/dispatch";
import { opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { input, intOrList } from "../../op.ts";
import { perDimension } from "../arguments.ts";
import { assertFits, FIRST_SPATIAL, type Sliding, spanOf } from "../windows/sliding.ts";

export type Sizes = number | readonly number[];

export interface PoolOptions {
  /** By default, the kernel's size. */
  readonly stride?: Sizes | null;
  readonly padding?: Sizes;
  readonly dilation?: Sizes;
  /** Keep a last window that sticks out past the padding. */
  readonly ceilMode?: boolean;
}

export const poolArgs = [input, intOrList.arg("kernelSize")] as const;

export const poolOptions = {
  stride: t.nullable(intOrList).default(null),
  padding: intOrList.default(0),
  ceilMode: t.boolean.default(false),
};

export function poolSlidings(batch: Tensor, kernelSize: Sizes, options: PoolOptions): Sliding[] {
  const sizes = batch.shape.slice(FIRST_SPATIAL);
  const kernels = perDimension("kernelSize", kernelSize, sizes.length, 1);
  const strides = perDimension("stride", options.stride ?? kernels, sizes.length, 1);
  const paddings = perDimension("padding", options.padding ?? 0, sizes.length, 0);
  const dilations = perDimension("dilation", options.dilation ?? 1, sizes.length, 1);
  const slidings = sizes.map((size, i): Sliding => {
    const [kernel, stride, padding, dilation] = [kernels[i], strides[i], paddings[i], dilations[i]];
    if (2 * padding > kernel) throw opError(`padding ${padding} must be at most half of the kernel's size ${kernel}`);
    const steps = (size + 2 * padding - spanOf({ kernel, dilation })) / stride;
    // No window may start after the input.
    const last = Math.min(options.ceilMode ? Math.ceil(steps) : Math.floor(steps), (size + padding - 1) / stride);
    return { input: size, output: Math.floor(last) + 1, kernel, stride, dilation, padding };
  });
  assertFits(slidings);
  slidings.forEach(assertNoEmptyWindow);
  return slidings;
}

function assertNoEmptyWindow({ input: size, output, stride, dilation, padding }: Sliding): void {
  for (let start = -padding; start < Math.min(0, output * stride - padding); start += stride) {
    if (start + Math.ceil(-start / dilation) * dilation < size) continue;
    throw opError(`dilation ${dilation} steps over the whole input of size ${size}, so a window holds only padding`);
  }
}
