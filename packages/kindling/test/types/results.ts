import { expectTypeOf } from "vitest";
import { checkpoint, compile, metrics, oneHot, type Tensor, valueAndGrad } from "../../src/index.ts";

declare const x: Tensor;

// A result's type follows the options, given by name or by position.
expectTypeOf(x.max()).toEqualTypeOf<Tensor>();
expectTypeOf(x.max(1)).toEqualTypeOf<[values: Tensor, indices: Tensor]>();
expectTypeOf(oneHot(x)).toEqualTypeOf<Promise<Tensor>>();
expectTypeOf(oneHot(x, { numClasses: 2 })).toEqualTypeOf<Tensor>();
expectTypeOf(compile(() => oneHot(x, 3))()).toEqualTypeOf<Tensor>();
expectTypeOf(x.repeatInterleave(x)).toEqualTypeOf<Promise<Tensor>>();
expectTypeOf(x.repeatInterleave(2)).toEqualTypeOf<Tensor>();
expectTypeOf(checkpoint((y: Tensor, dim: number) => y.unbind(dim), x, 0)).toEqualTypeOf<Tensor[]>();

const scaledDot = valueAndGrad((a: Tensor, scale: number, b: Tensor) => a.dot(b).mul(scale));
expectTypeOf(scaledDot(x, 2, x)[1]).toEqualTypeOf<[a: Tensor, scale: null, b: Tensor]>();
expectTypeOf(compile(scaledDot)(x, 2, x)[1]).toEqualTypeOf<[a: Tensor, scale: null, b: Tensor]>();

// @ts-expect-error keepdim needs its name
x.sum(1, true);
// @ts-expect-error sizes go in a list
x.reshape(2, 3);
// @ts-expect-error dim has no default
x.softmax();

// A metric is a number unless an option makes it a list, whatever type is expected of the call.
export const report: Record<string, number> = {
  absolute: await metrics.meanAbsoluteError(x, x),
  root: await metrics.meanSquaredError(x, x, { squared: false }),
  pearson: await metrics.pearsonCorrCoef(x, x),
};
export async function scores(): Promise<Record<string, number>> {
  return { absolute: await metrics.meanAbsoluteError(x, x), r2: await metrics.r2Score(x, x) };
}
const absolute = await metrics.meanAbsoluteError(x, x);
expectTypeOf(absolute).toEqualTypeOf<number>();
const root = await metrics.meanSquaredError(x, x, { squared: false });
expectTypeOf(root).toEqualTypeOf<number>();
const columns = await metrics.meanAbsoluteError(x, x, { numOutputs: 2 });
expectTypeOf(columns).toEqualTypeOf<number[]>();
const computed = await new metrics.MeanAbsoluteError().compute();
expectTypeOf(computed).toEqualTypeOf<number>();
// @ts-expect-error without numOutputs it is no list
export const list: number[] = await metrics.meanAbsoluteError(x, x);
