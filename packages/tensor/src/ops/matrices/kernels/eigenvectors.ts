import { matrixKernel } from "./kernel.ts";
import { addMultiple, columnsOf, dot, productOf, reflectionOf } from "./reflections.ts";

const MOST_SWEEPS = 40;

/**
 * The eigenvectors of a symmetric `n` by `n` matrix A or, if `number` is 1, of AᵀA for any A. Its largest element is
 * near 1. They are the output's first `n` rows, in any order. `n` more are for work, and the last starts with 1 if the
 * iteration converged.
 *
 * The CPU has float64, in which AᵀA loses nothing that float32 could show, and so takes the fastest serial algorithm.
 * A GPU has many threads instead, and rotates pairs of vectors side by side, as Jacobi did.
 */
export const eigenvectors = matrixKernel({
  cpu({ values, columns: n }, [input], isSquared) {
    const columns = columnsOf(input);
    const { diagonal, beside, vectors } = tridiagonal(isSquared ? innerProducts(columns) : columns);
    values.fill(0);
    values[2 * n * n] = Number(diagonalize(diagonal, beside, vectors));
    for (const [i, vector] of vectors.entries()) values.set(vector, i * n);
  },
  // Row i is a vector v, and row n + i is A v. In each round of a sweep, the vectors meet as players in a tournament.
  wgsl: `
var<workgroup> lastRotation: atomic<u32>;
var<workgroup> isDone: u32;
fn inner(first: u32, second: u32) -> f32 {
  var sum = 0.0;
  for (var i = 0u; i < columns(); i++) { sum += at(first, i) * at(second, i); }
  return sum;
}
fn rotate(p: u32, q: u32, cosine: f32, sine: f32) {
  for (var i = 0u; i < columns(); i++) {
    let x = at(p, i);
    let y = at(q, i);
    put(p, i, cosine * x - sine * y);
    put(q, i, sine * x + cosine * y);
  }
}
fn separate(p: u32, q: u32) -> bool {
  let n = columns();
  var own = vec2f(inner(n + p, n + p), inner(n + q, n + q));
  let norms = sqrt(own);
  var coupling = 0.0;
  var noise = norms.x + norms.y;
  if (number0() == 1) {
    coupling = inner(n + p, n + q);
    noise = select(norms.x * norms.y, 1, min(own.x, own.y) < 1e-20);
  } else {
    own = vec2f(inner(p, n + p), inner(q, n + q));
    coupling = (inner(p, n + q) + inner(q, n + p)) / 2;
    noise = max(noise / 2, 1e-10);
  }
  if (!(abs(coupling) > 1.2e-7 * sqrt(f32(n)) * noise)) { return false; }
  let ratio = (own.y - own.x) / (2 * coupling);
  let size = min(abs(ratio), 1e18);
  let tangent = select(1.0, -1.0, ratio < 0) / (size + sqrt(1 + size * size));
  let cosine = 1 / sqrt(1 + tangent * tangent);
  rotate(p, q, cosine, cosine * tangent);
  rotate(n + p, n + q, cosine, cosine * tangent);
  return true;
}
fn each(thread: u32) {
  let n = columns();
  let players = n + n % 2;
  for (var i = thread; i < n; i += THREADS) {
    for (var j = 0u; j < n; j++) { put(i, j, f32(i == j)); put(n + i, j, given(j, i)); }
    put(2 * n, i, 0);
  }
  for (var sweep = 1u; sweep <= ${MOST_SWEEPS}; sweep++) {
    for (var turn = 0u; turn < players - 1; turn++) {
      sync();
      for (var pair = thread; pair < players / 2; pair += THREADS) {
        let p = (turn + pair) % (players - 1);
        let q = select((turn + players - 1 - pair) % (players - 1), players - 1, pair == 0);
        if (q < n && separate(p, q)) { atomicStore(&lastRotation, sweep); }
      }
    }
    sync();
    if (thread == 0) {
      isDone = u32(atomicLoad(&lastRotation) < sweep);
      put(2 * n, 0, f32(isDone));
    }
    if (workgroupUniformLoad(&isDone) == 1) { break; }
  }
}`,
});

function innerProducts(vectors: readonly Float64Array[]): Float64Array[] {
  const products = vectors.map(() => new Float64Array(vectors.length));
  for (const [i, vector] of vectors.entries()) {
    for (let j = 0; j <= i; j++) products[i][j] = products[j][i] = dot(vector, vectors[j]);
  }
  return products;
}

/** Reflects a symmetric matrix on both sides until it is tridiagonal. `vectors` is the basis in which it is so. */
function tridiagonal(rows: Float64Array[]): { diagonal: number[]; beside: number[]; vectors: Float64Array[] } {
  const reflections = rows.slice(0, -1).map((row, k) => {
    const reflection = reflectionOf(row.subarray(k + 1), 1e-200);
    const { v, factor } = reflection;
    const w = v.map((_, i) => factor * dot(rows[k + 1 + i], v));
    addMultiple(w, v, (factor * dot(w, v)) / 2);
    for (let i = 0; i < v.length; i++) {
      addMultiple(rows[k + 1 + i], v, w[i]);
      addMultiple(rows[k + 1 + i], w, v[i]);
    }
    return reflection;
  });
  return {
    diagonal: rows.map((row, k) => row[k]),
    beside: [...reflections.map(({ image }) => image), 0],
    vectors: productOf(reflections, rows.length, rows.length),
  };
}

/** QR steps with Wilkinson's shift, each of which chases a bulge down the diagonal. Gives whether they converged. */
function diagonalize(diagonal: number[], beside: number[], vectors: readonly Float64Array[]): boolean {
  const isCoupled = (k: number): boolean => Math.abs(beside[k]) > Number.EPSILON / 2;
  let stepsLeft = MOST_SWEEPS * diagonal.length;
  for (let end = diagonal.length - 1; end > 0; end--) {
    while (isCoupled(end - 1)) {
      if (stepsLeft-- === 0) return false;
      let start = end - 1;
      while (start > 0 && isCoupled(start - 1)) start--;
      const [half, last] = [(diagonal[end - 1] - diagonal[end]) / 2, beside[end - 1]];
      const shift = diagonal[end] - last ** 2 / (half + (half < 0 ? -1 : 1) * Math.hypot(half, last));
      let [kept, bulge] = [diagonal[start] - shift, beside[start]];
      for (let k = start; k < end; k++) {
        const norm = Math.hypot(kept, bulge);
        const [c, s] = norm === 0 ? [1, 0] : [kept / norm, bulge / norm];
        if (k > start) beside[k - 1] = norm;
        const [upper, between, lower] = [diagonal[k], beside[k], diagonal[k + 1]];
        const moved = s * (s * (lower - upper) + 2 * c * between);
        diagonal[k] = upper + moved;
        diagonal[k + 1] = lower - moved;
        kept = beside[k] = c * s * (lower - upper) + (c * c - s * s) * between;
        bulge = s * beside[k + 1];
        beside[k + 1] *= c;
        rotate(vectors[k], vectors[k + 1], c, s);
      }
    }
  }
  return true;
}

function rotate(first: Float64Array, second: Float64Array, c: number, s: number): void {
  for (let i = 0; i < first.length; i++) {
    const x = first[i];
    first[i] = c * x + s * second[i];
    second[i] = c * second[i] - s * x;
  }
}
