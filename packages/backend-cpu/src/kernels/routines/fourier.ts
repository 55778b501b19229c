import { type Int, type IntLike, int } from "../../builder/int.ts";
import { f32v, type Vec, vec } from "../../builder/vector.ts";
import { SCRATCH } from "../../codegen/memory-map.ts";
import { multiplyAdd } from "../../codegen/target.ts";
import type { Builder, Rows } from "./rows.ts";

const COMPLEX_BYTES = 8;
const NEGATE_REALS = vec.constant((lane) => (lane % 2 === 0 ? 1 << 31 : 0));

/**
 * Stockham's algorithm for a power of two, between two halves of the scratch. Each row is a complex number, and `roots`
 * has half a turn of them. A pass takes a run from each half, and writes their sums and then their turned differences.
 */
export function fourier({ fn, target, scratch }: Builder, [output, input, roots]: Rows[], scale: Vec): void {
  const vectorBytes = 4 * fn.lanes;
  const [half, table] = [fn.let(input.count.mul(COMPLEX_BYTES / 2)), roots.at(0)];
  const [from, to] = [scratch, scratch.add((SCRATCH.bytes / 2) & -vectorBytes)].map((each) => fn.variable(each));
  const swap = (): void => {
    const written = fn.let(to);
    to.set(from);
    from.set(written);
  };
  const butterfly = (source: Int, at: Int): Vec[] => {
    const [a, b] = [at, at.add(half)].map((place) => fn.let(vec.load(source.add(place))));
    return [fn.let(f32v.add(a, b)), fn.let(f32v.sub(a, b))];
  };
  const turnBy = (real: Vec, imaginary: Vec): ((z: Vec) => Vec) => {
    const [cosine, sine] = [fn.let(real), fn.let(vec.xor(imaginary, NEGATE_REALS))];
    const swapped = (z: Vec): Vec => vec.shuffle(z, z, (lane) => lane ^ 1);
    return (z) => fn.let(multiplyAdd(target, swapped(z), sine, f32v.mul(z, cosine)));
  };
  const store = (start: Int, step: IntLike, values: Vec[]): void => {
    for (const [i, value] of values.entries()) fn.do(vec.store(i === 0 ? start : start.add(step), value));
  };

  // While a run is shorter than a vector, shuffles interleave them.
  for (let floats = 2; floats < fn.lanes; floats *= 2) {
    const source = floats === 2 ? input.at(0) : from;
    fn.for(0, half, vectorBytes, (at) => {
      const [sums, differences] = butterfly(source, at);
      const turns = fn.let(vec.load(table.add(at)));
      const [real, imaginary] = [0, 1].map((part) => vec.shuffle(turns, turns, (lane) => (lane & -floats) + part));
      const turned = turnBy(real, imaginary)(differences);
      const laneFor = (place: number): number =>
        ((place >> 1) & -floats) + (place % floats) + (place & floats ? fn.lanes : 0);
      const mixed = [0, fn.lanes].map((first) => vec.shuffle(sums, turned, (lane) => laneFor(first + lane)));
      store(to.add(at.shl(1)), vectorBytes, mixed);
    });
    swap();
  }
  const run = fn.variable(int(vectorBytes));
  fn.while(run.lt(half), () => {
    fn.for(0, half, run, (start) => {
      const turn = turnBy(vec.loadSplat(table.add(start)), vec.loadSplat(table.add(start), 4));
      const shifted = fn.let(to.add(start));
      fn.for(start, start.add(run), vectorBytes, (at) => {
        const [sums, differences] = butterfly(from, at);
        store(shifted.add(at), run, [sums, turn(differences)]);
      });
    });
    swap();
    run.set(run.shl(1));
  });
  const result = output.at(0);
  fn.for(0, half, vectorBytes, (at) => {
    const scaled = butterfly(from, at).map((value) => f32v.mul(value, scale));
    store(result.add(at), half, scaled);
  });
}
