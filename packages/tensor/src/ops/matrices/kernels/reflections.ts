import { type Matrix, matrixKernel } from "./kernel.ts";

/** What is left of a column once its squares are below this is rounding, and may underflow. Columns start near 1. */
const NEGLIGIBLE = 1e-30;

/** Householder's `I + factor * v * vᵀ`, where `v` is as long as the end of the vectors that it is applied to. */
export interface Reflection {
  readonly v: Float64Array;
  readonly factor: number;
  /** What the first element of the vector that it was made from becomes. The others become 0. */
  readonly image: number;
}

/**
 * The QR decomposition of a matrix with no more columns than rows, with LAPACK's signs. R is the upper triangle of the
 * output's first columns, and its other columns are those of Q. It has a spare row.
 */
export const householder = matrixKernel({
  cpu({ values, columns: width }, [input]) {
    const columns = columnsOf(input);
    const reflections = columns.map((column, k) => {
      const reflection = reflectionOf(column.subarray(k));
      for (let j = k + 1; j < columns.length; j++) reflect(columns[j], reflection);
      column[k] = reflection.image;
      return reflection;
    });
    values.fill(0);
    for (const [j, column] of [...columns, ...productOf(reflections, input.rows, width - input.columns)].entries()) {
      for (let i = 0; i < column.length; i++) values[i * width + j] = column[i];
    }
  },
  // Each reflection stays below its diagonal element, with its first element in the spare row.
  wgsl: `
fn reflectColumn(k: u32, j: u32) {
  let m = givenRows();
  let head = at(m, k);
  if (head == 0) { return; }
  var sum = head * at(k, j);
  for (var i = k + 1; i < m; i++) { sum += at(i, k) * at(i, j); }
  let share = sum / (head * at(k, k));
  put(k, j, at(k, j) + share * head);
  for (var i = k + 1; i < m; i++) { put(i, j, at(i, j) + share * at(i, k)); }
}
fn each(thread: u32) {
  let m = givenRows();
  let n = givenColumns();
  for (var place = thread; place < rows() * columns(); place += THREADS) {
    let i = place / columns();
    let j = place % columns();
    put(i, j, select(f32(j == n + i), given(i, j), j < n));
  }
  for (var k = 0u; k < n; k++) {
    sync();
    if (thread == 0) {
      let first = at(k, k);
      var below = 0.0;
      for (var i = k + 1; i < m; i++) { below += at(i, k) * at(i, k); }
      let norm = sqrt(first * first + below);
      let image = select(first, select(-norm, norm, first < 0), below > ${NEGLIGIBLE});
      put(k, k, image);
      put(m, k, first - image);
    }
    sync();
    for (var j = k + 1 + thread; j < n; j += THREADS) { reflectColumn(k, j); }
  }
  for (var j = thread; j < columns() - n; j += THREADS) {
    for (var left = min(j + 1, n); left > 0; left--) { reflectColumn(left - 1, n + j); }
  }
}`,
});

export function columnsOf({ values, rows, columns }: Matrix): Float64Array[] {
  return Array.from({ length: columns }, (_, j) => {
    const column = new Float64Array(rows);
    for (let i = 0; i < rows; i++) column[i] = values[i * columns + j];
    return column;
  });
}

export function reflectionOf(x: Float64Array, negligible = NEGLIGIBLE): Reflection {
  const v = x.slice();
  const below = dot(v, v.subarray(1));
  if (!(below > negligible)) return { v, factor: 0, image: x[0] };
  const image = (x[0] < 0 ? 1 : -1) * Math.sqrt(x[0] * x[0] + below);
  v[0] -= image;
  return { v, factor: 1 / (image * v[0]), image };
}

/** The first `count` columns of the product of reflections, each shorter than the one before. */
export function productOf(reflections: readonly Reflection[], length: number, count: number): Float64Array[] {
  return Array.from({ length: count }, (_, j) => {
    const column = new Float64Array(length);
    column[j] = 1;
    for (let k = Math.min(j, reflections.length - 1); k >= 0; k--) reflect(column, reflections[k]);
    return column;
  });
}

function reflect(x: Float64Array, { v, factor }: Reflection): void {
  addMultiple(x, v, factor * dot(x, v));
}

/** Of `v` and the end of `x`. */
export function dot(x: Float64Array, v: Float64Array): number {
  const skip = x.length - v.length;
  let sum = 0;
  for (let i = 0; i < v.length; i++) sum += x[skip + i] * v[i];
  return sum;
}

/** To the end of `x`. */
export function addMultiple(x: Float64Array, v: Float64Array, factor: number): void {
  const skip = x.length - v.length;
  for (let i = 0; i < v.length; i++) x[skip + i] += factor * v[i];
}
