import { type Matrix, matrixKernel } from "./kernel.ts";

/**
 * Gaussian elimination, with the largest pivots, in the first columns of a matrix, which the second input repeats as
 * rows. As many rows become those of U, and the others only change places. After them come the multipliers, transposed.
 * Rows change sign so that swaps keep the determinant.
 */
export const eliminateColumns = matrixKernel({
  routine: "eliminateColumns",
  cpu(output, [{ values, rows }]) {
    const width = output.rows - rows;
    output.values.set(values);
    const a = rowsOf(output);
    for (let k = 0; k < width; k++) {
      let best = k;
      for (let i = k + 1; i < rows; i++) if (Math.abs(a[i][k]) > Math.abs(a[best][k])) best = i;
      for (let j = 0; j < output.columns && best !== k; j++) [a[k][j], a[best][j]] = [a[best][j], -a[k][j]];
      for (let i = 0; i < k; i++) subtract(a[k], a[k][i], a[i], width);
      for (let i = k + 1; i < rows; i++) {
        a[i][k] /= a[k][k] || 1;
        subtract(a[i], a[i][k], a[k], k + 1, width);
      }
    }
    for (let k = 0; k < width; k++) for (let i = 0; i < rows; i++) a[rows + k][i] = a[i][k];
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
  routine: "choleskyRows",
  cpu(output, [{ values }]) {
    output.values.set(values);
    const upper = rowsOf(output);
    for (const [k, row] of upper.entries()) {
      for (let i = 0; i < k; i++) subtract(row, upper[i][k], upper[i], k);
      divide(row, Math.sqrt(row[k]));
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
  routine: "substitute",
  cpu(output, [triangle, sides]) {
    output.values.set(sides.values);
    const [x, upper] = [output, triangle].map(rowsOf);
    for (let k = x.length - 1; k >= 0; k--) {
      for (let i = k + 1; i < x.length; i++) subtract(x[k], upper[k][i], x[i], 0);
      divide(x[k], upper[k][k]);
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

function rowsOf({ values, rows, columns }: Matrix): Float32Array[] {
  return Array.from({ length: rows }, (_, row) => values.subarray(row * columns, (row + 1) * columns));
}

function subtract(row: Float32Array, factor: number, other: Float32Array, start: number, end = row.length): void {
  for (let j = start; j < end; j++) row[j] -= factor * other[j];
}

function divide(row: Float32Array, divisor: number): void {
  for (let j = 0; j < row.length; j++) row[j] /= divisor;
}
