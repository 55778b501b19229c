import { type Matrix, matrixKernel } from "./kernel.ts";
import { Rows } from "./rows.ts";

/**
 * Gaussian elimination, with the largest pivots, in the first columns of a matrix, which the second input repeats as
 * rows. As many rows become those of U, and the others only change places. After them come the multipliers, transposed.
 * Rows change sign so that swaps keep the determinant.
 */
export const eliminateColumns = matrixKernel({
  // In Crout's order, with L transposed, every step subtracts whole rows.
  cpu(output, [input, panel]) {
    const [{ rows, columns }, width] = [input, panel.rows];
    const [lower, upper] = Rows.of([width, rows], [width, columns]);
    const { values } = lower;
    for (let k = 0; k < width; k++) values.set(rowOf(panel, k), lower.at(k, 0));
    /** For each row that has changed places, which of the input's it is now. */
    const moved = new Map<number, number>();
    let sign = 1;
    for (let k = 0; k < width; k++) {
      lower.subtract(k, k, 0, k, upper.at(0, k), upper.pitch);
      const pivot = k + placeOfLargest(values, lower.at(k, k), rows - k);
      values.set(rowOf(input, moved.get(pivot) ?? pivot), upper.at(k, 0));
      if (pivot !== k) {
        swap(values, lower.at(0, k), lower.at(0, pivot), lower.pitch, width);
        moved.set(pivot, moved.get(k) ?? k);
        sign = -sign;
      }
      upper.subtract(k, k, 0, k, lower.at(0, k), lower.pitch);
      lower.divide(k, k + 1, values[lower.at(k, k)] || 1);
    }
    for (const factor of [lower, upper]) factor.divide(0, 0, sign);
    output.values.set(input.values.subarray(width * columns), width * columns);
    for (const [row, source] of moved) if (row >= width) output.values.set(rowOf(input, source), row * columns);
    for (let k = 0; k < width; k++) {
      output.values.set(upper.row(k), k * columns);
      output.values.set(lower.row(k), (rows + k) * columns);
    }
  },
  wgsl: `
fn each(thread: u32) {
  let n = givenRows();
  let width = rows() - n;
  for (var i = thread; i < n * columns(); i += THREADS) { put(0, i, given(0, i)); }
  for (var k = 0u; k < width; k++) {
    sync();
    var best = k;
    var pivot = at(k, k);
    for (var i = k + 1; i < n; i++) { if (abs(at(i, k)) > abs(pivot)) { best = i; pivot = at(i, k); } }
    sync();
    for (var j = thread; j < columns() && best != k; j += THREADS) {
      let moved = at(k, j);
      put(k, j, at(best, j));
      put(best, j, -moved);
    }
    sync();
    for (var i = k + 1 + thread; i < n && pivot != 0; i += THREADS) {
      let factor = at(i, k) / pivot;
      put(i, k, factor);
      for (var j = k + 1; j < width; j++) { put(i, j, at(i, j) - factor * at(k, j)); }
    }
  }
  sync();
  for (var i = thread; i < n * width; i += THREADS) { put(n + i / n, i % n, at(i % n, i / n)); }
  for (var j = width + thread; j < columns(); j += THREADS) {
    for (var k = 1u; k < width; k++) {
      var rest = at(k, j);
      for (var i = 0u; i < k; i++) { rest -= at(k, i) * at(i, j); }
      put(k, j, rest);
    }
  }
}`,
});

/** The first rows of a symmetric matrix become those of its upper Cholesky factor. A bad pivot is 0 or NaN there. */
export const choleskyRows = matrixKernel({
  cpu({ values, rows, columns }, [input]) {
    const [upper] = Rows.of([rows, columns]);
    for (let k = 0; k < rows; k++) {
      upper.values.set(rowOf(input, k), upper.at(k, 0));
      upper.subtract(k, k, 0, k, upper.at(0, k), upper.pitch);
      upper.divide(k, k, Math.sqrt(upper.values[upper.at(k, k)]));
      values.set(upper.row(k), k * columns);
    }
  },
  wgsl: `
fn each(thread: u32) {
  for (var k = 0u; k < rows(); k++) {
    sync();
    var square = given(k, k);
    for (var i = 0u; i < k; i++) { square -= at(i, k) * at(i, k); }
    for (var j = thread; j < columns(); j += THREADS) {
      var rest = given(k, j);
      for (var i = 0u; i < k; i++) { rest -= at(i, k) * at(i, j); }
      put(k, j, select(0, rest / sqrt(square), square > 0));
    }
  }
}`,
});

/** Solves by back substitution. It reads the upper triangle of the first input, and the sides from the second. */
export const substitute = matrixKernel({
  cpu({ values, rows, columns }, [upper, sides]) {
    const [solution, factors] = Rows.of([rows, columns], [1, rows + 1]);
    for (let k = rows - 1; k >= 0; k--) {
      // V8 copies shared memory byte by byte unless both ends are alike modulo 8 bytes.
      const [diagonal, skip] = [k * rows + k, (upper.values.byteOffset / 4 + k * rows + k) % 2];
      solution.values.set(upper.values.subarray(diagonal, (k + 1) * rows), factors.at(0, skip));
      solution.values.set(rowOf(sides, k), solution.at(k, 0));
      solution.subtract(k, 0, k + 1, rows - k - 1, factors.at(0, skip + 1), 1, upper.values[diagonal]);
      values.set(solution.row(k), k * columns);
    }
  },
  wgsl: `
fn each(thread: u32) {
  for (var j = thread; j < columns(); j += THREADS) {
    for (var left = rows(); left > 0; left--) {
      let k = left - 1;
      var rest = input1((matrix * rows() + k) * columns() + j);
      for (var i = left; i < rows(); i++) { rest -= given(k, i) * at(i, j); }
      put(k, j, rest / given(k, k));
    }
  }
}`,
});

function rowOf({ values, columns }: Matrix, row: number): Float32Array {
  return values.subarray(row * columns, (row + 1) * columns);
}

function placeOfLargest(values: Float32Array, start: number, count: number): number {
  let place = 0;
  let largest = 0;
  for (let i = 0; i < count; i++) {
    const size = Math.abs(values[start + i]);
    if (size > largest) {
      largest = size;
      place = i;
    }
  }
  return place;
}

function swap(values: Float32Array, first: number, second: number, step: number, count: number): void {
  for (let i = 0; i < count * step; i += step) {
    const moved = values[first + i];
    values[first + i] = values[second + i];
    values[second + i] = moved;
  }
}
