import { expectTypeOf } from "vitest";
import {
  type Checkpoint,
  checkpoint,
  compile,
  loadCheckpoint,
  metrics,
  type NestedArray,
  nn,
  oneHot,
  serve,
  type Tensor,
  type TensorData,
  TrainingModule,
  tensor,
  valueAndGrad,
} from "../../src/index.ts";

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

// What is read needs no cast, and the casts that programs have still compile.
export const rows: number[][] = await x.toArray();
export const floats: Float32Array = await x.data();
export const labels: Int32Array = x.dataSync();
export const cast = [(await x.toArray()) as number[], (await x.data()) as Float32Array];
export const copied = tensor(await x.data());
const [matrix, unknownDepth, anyArray, filled] = [
  await x.toArray(2),
  await x.toArray(),
  await x.data(),
  await x.data(labels),
];
expectTypeOf(matrix).toEqualTypeOf<number[][]>();
expectTypeOf(unknownDepth).toEqualTypeOf<NestedArray<number>>();
expectTypeOf(anyArray).toEqualTypeOf<TensorData>();
expectTypeOf(filled).toEqualTypeOf<Int32Array>();
// @ts-expect-error a tensor holds no text
export const texts: string[] = await x.toArray();
// @ts-expect-error nor doubles
export const doubles: Float64Array = await x.data();

class Tuned extends TrainingModule {
  override hparams = { lr: 0.1, sizes: [4, 2] };

  override onLoadCheckpoint({ hparams }: Checkpoint<Tuned["hparams"]>): void {
    expectTypeOf(hparams.sizes).toEqualTypeOf<number[]>();
  }
}
const [byModule, byShape, untyped] = [
  await loadCheckpoint<Tuned>(""),
  await loadCheckpoint<{ width: number }>(""),
  await loadCheckpoint(""),
];
expectTypeOf(byModule.hparams.lr).toEqualTypeOf<number>();
expectTypeOf(byShape.hparams.width).toEqualTypeOf<number>();
expectTypeOf(untyped.hparams).toEqualTypeOf<Record<string, unknown>>();
const { hparams } = await loadCheckpoint("");
export const width = hparams.width as number;
export const whole: Checkpoint = byModule;

// A served model takes and gives plain data in place of its tensors.
const predict = serve(new nn.Linear(2, 2));
export const scores2d: number[][] = await predict([[1, 2]]);
await predict.warmUp({ data: new Float32Array(2), shape: [1, 2] });
// @ts-expect-error text is no tensor
await predict(["a"]);
const classify = serve(new Tuned(), { forward: ({ ids }: { ids: Tensor }, k: number) => ({ top: ids.topk(k), k }) });
export const ranked: { top: [number[][], number[][]]; k: number } = await classify({ ids: [[1, 2]] }, 1);
// @ts-expect-error it has no forward
serve(new Tuned());
expectTypeOf(new Tuned().clone()).toEqualTypeOf<Tuned>();
