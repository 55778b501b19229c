import { type Body, type Program, ProgramBuilder } from "@kindling/graph";

// The programs of Winograd's F(2 × 2, 3 × 3). Each applies a transform of a line to the columns of a square, and then
// to the rows of the result. Squares are loaded and stored in row-major order.

type Arithmetic = (a: number, b: number) => number;
type LineTransform = (line: number[], ops: Record<"add" | "sub" | "mean", Arithmetic>) => number[];

function transformed(builder: ProgramBuilder, side: number, transform: LineTransform): number[] {
  const binary =
    (op: "add" | "sub" | "mul"): Arithmetic =>
    (a, b) =>
      builder.add({ op }, "f32", [a, b]);
  const [add, sub, mul] = [binary("add"), binary("sub"), binary("mul")];
  const mean: Arithmetic = (a, b) => mul(add(a, b), builder.add({ op: "const", value: 0.5 }, "f32"));
  const lines = (count: number, at: (line: number, place: number) => number): number[][] =>
    Array.from({ length: count }, (_, line) =>
      transform(
        Array.from({ length: side }, (_, place) => at(line, place)),
        { add, sub, mean },
      ),
    );
  const columns = lines(side, (column, row) => builder.add({ op: "load", ref: side * row + column }, "f32"));
  return lines(columns[0].length, (row, column) => columns[column][row]).flat();
}

function programOf(results: (builder: ProgramBuilder) => number[]): Program {
  const builder = new ProgramBuilder();
  return builder.finish(results(builder));
}

export const PRODUCT: Program = programOf((builder) => [builder.add({ op: "product" }, "f32")]);

export const WEIGHT_TRANSFORM: Program = programOf((builder) =>
  transformed(builder, 3, ([a, b, c], { add, sub, mean }) => [a, mean(add(a, b), c), mean(sub(a, b), c), c]),
);

export const INPUT_TRANSFORM: Program = programOf((builder) =>
  transformed(builder, 4, ([a, b, c, d], { add, sub }) => [sub(a, c), add(b, c), sub(c, b), sub(b, d)]),
);

/**
 * From 16 sums to 4 results, each through the epilogue. Each of the epilogue's loads, indices and stores becomes four:
 * its loads after the sums, and its stores in reverse order. A last store has the tile's *size*: over its channels,
 * the largest sum of the squares of the 16.
 */
export function outputTransform({ program }: Body): Program {
  return programOf((builder) => {
    const corners = transformed(builder, 4, ([a, b, c, d], { add, sub }) => [add(add(a, b), c), sub(sub(b, c), d)]);
    const epilogues = corners.map((sum, corner) => {
      const moved: number[] = [];
      for (const instruction of program.instructions) {
        const { op, type } = instruction;
        const isPlaced = op === "load" || op === "index";
        const opcode = isPlaced ? { op, ref: (op === "load" ? 16 : 0) + 4 * instruction.ref + corner } : instruction;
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
