import { type Body, type Program, ProgramBuilder } from "@kindling/graph";

// The programs of Winograd's F(2 × 2, 3 × 3). Each applies a transform of a line to the columns of a square, and then
// to the rows of the result. Squares are loaded and stored in row-major order.

type Arithmetic = (a: number, b: number) => number;
type LineTransform = (line: number[], ops: Record<"add" | "sub", Arithmetic> & { half(a: number): number }) => number[];

function transformed(
  builder: ProgramBuilder,
  side: number,
  transform: LineTransform,
  present: readonly number[] = [side, side],
): number[] {
  const binary =
    (op: "add" | "sub" | "mul"): Arithmetic =>
    (a, b) =>
      builder.add({ op }, "f32", [a, b]);
  const [add, sub, mul] = [binary("add"), binary("sub"), binary("mul")];
  const half = (a: number): number => mul(a, builder.add({ op: "const", value: 0.5 }, "f32"));
  const lines = (count: number, at: (line: number, place: number) => number): number[][] =>
    Array.from({ length: count }, (_, line) =>
      transform(
        Array.from({ length: side }, (_, place) => at(line, place)),
        { add, sub, half },
      ),
    );
  const columns = lines(side, (column, row) =>
    builder.add(
      row < present[0] && column < present[1] ? { op: "load", ref: side * row + column } : { op: "const", value: 0 },
      "f32",
    ),
  );
  return lines(columns[0].length, (row, column) => columns[column][row]).flat();
}

function programOf(results: (builder: ProgramBuilder) => number[]): Program {
  const builder = new ProgramBuilder();
  return builder.finish(results(builder));
}

export const PRODUCT: Program = programOf((builder) => [builder.add({ op: "product" }, "f32")]);

export const ZERO: Program = programOf((builder) => [builder.add({ op: "const", value: 0 }, "f32")]);

export const ADDED_PRODUCT: Program = programOf((builder) => [
  builder.add({ op: "add" }, "f32", [
    builder.add({ op: "product" }, "f32"),
    builder.add({ op: "load", ref: 0 }, "f32"),
  ]),
]);

export const WEIGHT_TRANSFORM: Program = programOf((builder) =>
  transformed(builder, 3, ([a, b, c], { add, sub, half }) => [a, half(add(add(a, b), c)), half(add(sub(a, b), c)), c]),
);

export const INPUT_TRANSFORM: Program = programOf((builder) =>
  transformed(builder, 4, ([a, b, c, d], { add, sub }) => [sub(a, c), add(b, c), sub(c, b), sub(b, d)]),
);

const gradientTransforms: Record<string, Program> = {};

/** Of 2 by 2 gradients, of which only so many rows and columns are inside the image. */
export function gradientTransform(present: readonly number[]): Program {
  gradientTransforms[`${present}`] ??= programOf((builder) =>
    transformed(builder, 2, ([a, b], { add, sub }) => [a, add(a, b), sub(a, b), b], present),
  );
  return gradientTransforms[`${present}`];
}

export function outputTransform(epilogue: Body): Program {
  return lastTransform(epilogue, ([a, b, c, d], { add, sub }) => [add(add(a, b), c), sub(sub(b, c), d)]);
}

export function tapsTransform(epilogue: Body): Program {
  return lastTransform(epilogue, ([a, b, c, d], { add, sub, half }) => [
    add(a, half(add(b, c))),
    half(sub(b, c)),
    sub(half(add(b, c)), d),
  ]);
}

/**
 * From 16 sums to results, each through the epilogue. Each of the epilogue's loads, indices and stores becomes one for
 * each result: its loads after the sums, and its stores in reverse order. A last store has a *size*: along the reduced
 * axis, the largest sum of the squares of the 16.
 */
function lastTransform({ program }: Body, transform: LineTransform): Program {
  return programOf((builder) => {
    const epilogues = transformed(builder, 4, transform).map((sum, place, { length }) => {
      const moved: number[] = [];
      for (const instruction of program.instructions) {
        const { op, type } = instruction;
        const isPlaced = op === "load" || op === "index";
        const opcode = isPlaced
          ? { op, ref: (op === "load" ? 16 : 0) + length * instruction.ref + place }
          : instruction;
        const args = instruction.args.map((arg) => moved[arg]);
        moved.push(op === "product" ? sum : builder.add(opcode, type, args));
      }
      return moved;
    });
    const sums = Array.from({ length: 16 }, (_, ref) => builder.add({ op: "load", ref }, "f32"));
    const squares = builder.apply(
      (first, ...rest) => rest.reduce((sum, x) => x.fma(x, sum), first.mul(first)),
      ...sums,
    );
    const results = program.results.flatMap((result) => epilogues.map((moved) => moved[result])).reverse();
    return [...results, builder.add({ op: "reduce", reducer: "max" }, "f32", [squares])];
  });
}
