import { type Backend, type Body, type Expr, type Kernel, ProgramBuilder, ScalarFunction } from "@kindling/graph";
import { range } from "../integers.ts";

/** No multiples of a tile. The left operand needs all of float32's digits, and every sum is exact. */
const [ROWS, COLUMNS, DEPTH] = [12, 22, 21];
const left = (i: number): number => 4099 + ((i * 37) % 101);
const right = (i: number): number => ((i * 5) % 7) - 3;

/** Throws unless the device gives the known answers for a product, a reduction and a test for NaN. */
export async function selfTest(backend: Backend, errorFor: (reason: string) => Error): Promise<void> {
  const contents = [
    Float32Array.from(range(ROWS * DEPTH), left),
    Float32Array.from(range(DEPTH * COLUMNS), right),
    new Float32Array(ROWS * COLUMNS),
    new Float32Array(ROWS),
  ];
  const products = range(ROWS * COLUMNS).map((i) =>
    sum(range(DEPTH).map((k) => left(Math.floor(i / COLUMNS) * DEPTH + k) * right(k * COLUMNS + (i % COLUMNS)))),
  );
  const totals = range(ROWS).map((row) =>
    sum(products.slice(row * COLUMNS, (row + 1) * COLUMNS).map(oneUnlessNegative)),
  );

  const allocations = contents.map((data) => {
    const allocation = backend.allocate(data.byteLength);
    backend.write(allocation, data);
    return allocation;
  });
  const buffers = allocations.map(({ bytes }, allocation) => ({ allocation, byteOffset: 0, bytes }));
  const report = { describe: (): string => "its self-test", fault: (): Error => new Error() };
  backend
    .prepare({ kernels: [product(), reduction()], buffers, numberCount: 0 })
    .run(allocations, new Int32Array(), report);
  const results = await Promise.all(allocations.slice(2).map((result) => backend.read(result, 0, result.bytes)));
  for (const [i, expected] of [products, totals].entries()) {
    if (new Float32Array(results[i]).every((value, at) => value === expected[at])) continue;
    const what = i === 0 ? "a matrix product" : "a sum with a test for NaN";
    throw errorFor(`${backend.info.description} gave a wrong answer for ${what}. Update the graphics driver.`);
  }
}

function sum(values: readonly number[]): number {
  return values.reduce((a, b) => a + b);
}

function oneUnlessNegative(x: number): number {
  return x < 0 ? x : 1;
}

function bodyOf(builder: ProgramBuilder, result: number, buffer: number, strides: readonly number[]): Body {
  const stores = [{ buffer, offset: 0, strides }];
  return { program: builder.finish([result]), loads: [], stores, indices: [], numbers: [], guards: [] };
}

function product(): Kernel {
  const builder = new ProgramBuilder();
  return {
    kind: "contract",
    sizes: [ROWS, COLUMNS, DEPTH],
    reduced: [false, false, true],
    left: { buffer: 0, offset: 0, strides: [DEPTH, 0, 1] },
    right: { buffer: 1, offset: 0, strides: [0, 1, COLUMNS] },
    float16: false,
    ...bodyOf(builder, builder.add({ op: "product" }, "f32"), 2, [COLUMNS, 1, 0]),
  };
}

function reduction(): Kernel {
  const builder = new ProgramBuilder();
  const { body } = new ScalarFunction(["f32"], (x: Expr): Expr => x.mul(Infinity).sub(Infinity).isNan().select(1, x));
  const term = builder.addExpr(body, () => builder.add({ op: "load", ref: 0 }, "f32"));
  return {
    kind: "loop",
    sizes: [ROWS, COLUMNS],
    reduced: [false, true],
    ...bodyOf(builder, builder.add({ op: "reduce", reducer: "sum" }, "f32", [term]), 3, [1, 0]),
    loads: [{ buffer: 2, offset: 0, strides: [COLUMNS, 1] }],
  };
}
