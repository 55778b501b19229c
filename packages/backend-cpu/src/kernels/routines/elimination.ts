import type { FunctionBuilder } from "../../builder/function.ts";
import { type Int, i32, int } from "../../builder/int.ts";
import { f32v } from "../../builder/vector.ts";
import { sweep } from "../../codegen/sweep.ts";
import type { Builder, Rows } from "./rows.ts";

const SIGN_BIT = 2 ** 31;

/** In Crout's order, with L transposed, every step subtracts whole rows. */
export function eliminateColumns({ fn }: Builder, [upper, input, panel]: Rows[]): void {
  const lower = upper.from(input.count, panel.count);
  upper.copy(input);
  lower.copy(panel);
  fn.for(0, panel.count, 1, (k) => {
    lower.subtract(k, { start: k, end: input.count }, 0, upper.above(k));
    const { place, size } = largest(fn, lower.at(k), k, input.count);
    fn.if(place.ne(k), () => exchange(fn, upper, lower, k, place));
    upper.subtract(k, { start: k, end: upper.columns }, 0, lower.above(k));
    fn.if(size.ne(0), () => lower.divide(k, { start: k.add(1), end: input.count }, lower.value(k, k)));
  });
}

export function choleskyRows({ fn }: Builder, [upper, input]: Rows[]): void {
  upper.copy(input);
  fn.for(0, upper.count, 1, (k) => {
    const columns = { start: k, end: upper.columns };
    upper.subtract(k, columns, 0, upper.above(k));
    upper.divide(k, columns, f32v.sqrt(upper.value(k, k)));
  });
}

export function substitute({ fn }: Builder, [solution, upper, sides]: Rows[]): void {
  const columns = { start: 0, end: solution.columns };
  solution.copy(sides);
  fn.for(0, solution.count, 1, (known) => {
    const next = fn.let(solution.count.sub(known));
    const k = fn.let(next.sub(1));
    solution.subtract(k, columns, next, { start: upper.at(k, next), step: 4, count: known });
    solution.divide(k, columns, upper.value(k, k));
  });
}

/** Of a row's elements, by their bits. Whatever those are, the place is in the range, so it is safe in machine code. */
function largest(fn: FunctionBuilder, row: Int, start: Int, end: Int): { place: Int; size: Int } {
  const [place, size] = [fn.variable(start), fn.variable(int(0))];
  fn.for(start, end, 1, (i) => {
    const bits = fn.let(i32.load(row.add(i.shl(2))).and(SIGN_BIT - 1));
    fn.if(bits.gt(size), () => {
      place.set(i);
      size.set(bits);
    });
  });
  return { place, size };
}

/** Two rows change places, and so do their multipliers. The first changes sign, which keeps the determinant. */
function exchange(fn: FunctionBuilder, upper: Rows, lower: Rows, first: Int, second: Int): void {
  const [from, to] = [upper.at(first), upper.at(second)];
  sweep(fn, { start: first, end: upper.columns }, 1, (packet) => {
    const moved = fn.let(packet.load(from));
    packet.store(from, packet.load(to));
    packet.store(to, f32v.neg(moved));
  });
  fn.for(0, lower.count, 1, (row) => {
    const [here, there] = [lower.at(row, first), lower.at(row, second)];
    const moved = fn.let(i32.load(here));
    fn.do(i32.store(here, i32.load(there)));
    fn.do(i32.store(there, moved.xor(SIGN_BIT)));
  });
}
