import { arange, cat, type Tensor, type TensorData, where, zerosLike } from "@kindling/tensor";
import { addDoubleFloats, type DoubleFloat, exactSum } from "./double-float.ts";

/**
 * How a state combines batches. `sum` adds floats without drift, `count` adds integers exactly, `cat` keeps every
 * value, and `moments` keeps the count, the means and the centred sums of products of some variables.
 */
export type Reduction = "sum" | "count" | "min" | "max" | "cat" | "moments";

/** A state is one flat tensor, in a form of its reducer's choosing. */
export interface Reducer {
  readonly dtype: "float32" | "int32";
  /** Fills a state that has seen nothing. */
  readonly identity: number;
  /** The length of a state of the declared size. With `grows`, any multiple of it will do. */
  length(size: number): number;
  readonly grows?: true;
  /** The state of one batch. */
  lift(measured: Tensor, size: number): Tensor;
  /** Absent for lists, which keep their pieces apart. */
  merge?(a: Tensor, b: Tensor, size: number): Tensor;
  decode(state: TensorData): Float64Array;
}

/** A count is two signed int32 digits in this base. */
const BASE = 2 ** 32;

const twice = (size: number): number => 2 * size;
const same = (size: number): number => size;
const floats = (measured: Tensor): Tensor => measured.to("float32").reshape([-1]);
const widen = (state: TensorData): Float64Array => new Float64Array(state);
const halves = (state: Tensor): DoubleFloat => state.chunk(2) as [Tensor, Tensor];

function joinHalves(state: TensorData, scale = 1): Float64Array {
  const half = state.length / 2;
  return new Float64Array(half).map((_, i) => state[i] * scale + state[half + i]);
}

/** Like `cat`, but it fuses with what comes before it. */
function fromHalves(high: Tensor | number, low: Tensor): Tensor {
  return where(arange(2, { device: low.device }).eq(0).unsqueeze(1), high, low).reshape([-1]);
}

function addCounts(a: Tensor, b: Tensor): Tensor {
  const [[aHigh, aLow], [bHigh, bLow]] = [halves(a), halves(b)];
  const low = aLow.add(bLow);
  // An int32 sum wraps, and has done so if it moved against the sign of what was added.
  const wrapped = low.lt(aLow).ne(bLow.lt(0));
  return fromHalves(aHigh.add(bHigh).add(where(wrapped, bLow.sign(), 0)), low);
}

export const REDUCERS: Readonly<Record<Reduction, Reducer>> = {
  sum: {
    dtype: "float32",
    identity: 0,
    length: twice,
    lift: (measured) => fromHalves(floats(measured), zerosLike(floats(measured))),
    merge: (a, b) => fromHalves(...addDoubleFloats(halves(a), halves(b))),
    decode: joinHalves,
  },
  count: {
    dtype: "int32",
    identity: 0,
    length: twice,
    lift(measured: Tensor): Tensor {
      if (measured.dtype === "float32") throw new TypeError('a "count" state takes integers; use "sum" for floats');
      return fromHalves(0, measured.to("int32").reshape([-1]));
    },
    merge: addCounts,
    decode: (state) => joinHalves(state, BASE),
  },
  min: {
    dtype: "float32",
    identity: Infinity,
    length: same,
    lift: floats,
    merge: (a, b) => a.minimum(b),
    decode: widen,
  },
  max: {
    dtype: "float32",
    identity: -Infinity,
    length: same,
    lift: floats,
    merge: (a, b) => a.maximum(b),
    decode: widen,
  },
  // A copy, as a view would keep all of a larger tensor alive.
  cat: { dtype: "float32", identity: 0, length: same, grows: true, lift: (x) => floats(x).clone(), decode: widen },
  moments: {
    dtype: "float32",
    identity: 0,
    length: (size) => 2 * (1 + size + size * size),
    grows: true,
    lift: momentsOf,
    merge: mergeMoments,
    decode: joinHalves,
  },
};

/** From samples of shape [N, ..., size] to a double-float row for each output: count, means, sums of products. */
function momentsOf(measured: Tensor, size: number): Tensor {
  const samples = measured.to("float32").reshape([measured.size(0), -1, size]);
  // Subtracting a sample removes a large offset without rounding, and leaves exact zeros for a constant.
  const first = samples.select(0, 0);
  const shifted = samples.sub(first);
  const shift = shifted.mean({ dim: 0 });
  const centred = shifted.sub(shift);
  const products = centred.unsqueeze(3).mul(centred.unsqueeze(2)).sum({ dim: 0 }).flatten({ startDim: 1 });
  const none = zerosLike(first.narrow(1, 0, 1));
  const count = samples.size(0);
  const [high, low] = exactSum(first, shift);
  return packMoments([
    [none.add(count), none.add(count - Math.fround(count))],
    [high, low],
    [products, zerosLike(products)],
  ]);
}

/** The pairwise update of Chan, Golub and LeVeque. */
function mergeMoments(a: Tensor, b: Tensor, size: number): Tensor {
  const [[countA, meanA, productsA], [countB, meanB, productsB]] = [a, b].map((state) => unpackMoments(state, size));
  const count = addDoubleFloats(countA, countB);
  const share = where(countA[0].eq(0), 1, countB[0].div(count[0]));
  const [high, low] = [meanB[0].sub(meanA[0]), meanB[1].sub(meanA[1])];
  const gap = high.add(low);
  const between = gap.mul(countA[0].mul(share)).unsqueeze(2).mul(gap.unsqueeze(1)).flatten({ startDim: 1 });
  return packMoments([
    count,
    addDoubleFloats(meanA, [high.mul(share), low.mul(share)]),
    addDoubleFloats(productsA, [productsB[0].add(between), productsB[1]]),
  ]);
}

function packMoments(columns: readonly DoubleFloat[]): Tensor {
  const half = (at: number): Tensor =>
    cat(
      columns.map((column) => column[at]),
      { dim: 1 },
    );
  return cat([half(0), half(1)]).reshape([-1]);
}

function unpackMoments(state: Tensor, size: number): DoubleFloat[] {
  const rows = state.reshape([-1, 1 + size + size * size]);
  return rows.split([1, size, size * size], { dim: 1 }).map(halves);
}
