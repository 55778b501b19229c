export { cholesky, qr } from "./factors.ts";
export { inv, slogdet, solve, solveTriangular } from "./solve.ts";
export { eigh, svd } from "./spectra.ts";
