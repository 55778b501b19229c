import { FunctionBuilder } from "../../builder/function.ts";
import { i32, int } from "../../builder/int.ts";
import { i32v, LANE_NUMBERS, vec } from "../../builder/vector.ts";

/** Sizes and byte strides as `fillOffsets` reads them: innermost first. An element is `unit` bytes. */
export function axisList(sizes: readonly number[], strides: readonly number[], unit = 4): number[] {
  const list: number[] = [];
  for (let axis = sizes.length - 1; axis >= 0; axis--) list.push(sizes[axis], unit * strides[axis]);
  return list;
}

/**
 * `fillOffsets(table, axes, start, count)` writes the byte offsets of `count` consecutive points of a group of axes.
 * With a table for its rows and one for its depth, any operand is a matrix, overlapping windows included. The last
 * offset is repeated for two vectors, so that a tile over the edge still reads inside the operand.
 */
export function fillOffsets(lanes: number): FunctionBuilder {
  const fn = new FunctionBuilder(4, lanes);
  const [table, axes, start, count] = fn.parameters;
  const [size, stride] = [fn.let(i32.load(axes)), fn.let(i32.load(axes, 4))];
  const spread = fn.let(i32v.mul(LANE_NUMBERS, i32v.splat(stride)));
  const done = fn.variable(int(0));

  fn.repeat(() => {
    const rest = fn.variable(start.add(done));
    const run = fn.let(size.sub(rest.rem(size)).min(count.sub(done)));
    const offset = fn.variable(int(0));
    const axis = fn.variable(axes);
    fn.repeat(() => {
      const axisSize = fn.let(i32.load(axis));
      const quotient = fn.let(rest.div(axisSize));
      offset.set(offset.add(rest.sub(quotient.mul(axisSize)).mul(i32.load(axis, 4))));
      rest.set(quotient);
      axis.set(axis.add(8));
      return rest.ne(0);
    });
    fn.for(0, run, lanes, (i) => {
      fn.do(vec.store(table.add(done.add(i).shl(2)), i32v.add(i32v.splat(offset.add(i.mul(stride))), spread)));
    });
    done.set(done.add(run));
    return done.lt(count);
  });

  const end = fn.let(table.add(count.shl(2)));
  const last = fn.let(vec.loadSplat(end.sub(4)));
  for (const offset of [0, 4 * lanes]) fn.do(vec.store(end, last, offset));
  return fn;
}
