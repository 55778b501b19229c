import type { ContractionSpec, Job, ViewSpec } from "../build/job.ts";
import { type Cases, casesFor, ROUNDED } from "./case.ts";

/** Axes (m, n, k). In `layout`, "t" marks an operand that is stored transposed. */
export function matmul(m: number, n: number, k: number, layout = "nn"): ContractionSpec {
  const left = { order: layout[0] === "t" ? [2, 0] : [0, 2] };
  return { sizes: [m, n, k], over: [2], left, right: { order: layout[1] === "t" ? [1, 2] : [2, 1] } };
}

/** Axes (batch, m, n, k). */
function batched(left: number[], right: number[], sizes = [3, 9, 14, 11]): ContractionSpec {
  return { sizes, over: [3], left: { order: left }, right: { order: right } };
}

function inEveryLayout(m: number, n: number, k: number): Record<string, ContractionSpec> {
  return Object.fromEntries(["nn", "nt", "tn", "tt"].map((it) => [`${m}x${n}x${k} ${it}`, matmul(m, n, k, it)]));
}

function viewed(left: ViewSpec, right: ViewSpec): ContractionSpec {
  return { ...matmul(12, 16, 20), left, right };
}

const PRODUCTS: Record<string, ContractionSpec> = {
  ...inEveryLayout(13, 19, 7),
  ...inEveryLayout(64, 32, 48),
  ...inEveryLayout(131, 141, 67),
  "a large aligned product": matmul(256, 384, 132),
  "a deep product": matmul(10, 18, 2051),
  "a tall product": matmul(3001, 10, 9),
  "a wide product": matmul(3, 3001, 9, "nt"),
  "a matrix times a vector": matmul(37, 1, 45),
  "a transposed matrix times a vector": matmul(37, 1, 45, "tn"),
  "a vector times a matrix": matmul(1, 37, 45),
  "a vector times a transposed matrix": matmul(1, 37, 45, "nt"),
  "a dot product": matmul(1, 1, 1003),
  "a depth of 1": matmul(9, 10, 1),
  "no depth": { sizes: [9, 10], left: { order: [0] }, right: { order: [1] } },
  "one element": matmul(1, 1, 1),
  "columns before rows": { sizes: [14, 9, 11], over: [2], left: { order: [1, 2] }, right: { order: [2, 0] } },
  "a batch": batched([0, 1, 3], [0, 3, 2]),
  "a batch, transposed": batched([0, 3, 1], [0, 2, 3]),
  "a batch with the left broadcast": batched([1, 3], [0, 3, 2]),
  "a batch with the right broadcast": batched([1, 0, 3], [3, 2]),
  "a batch of many small products": batched([0, 1, 3], [0, 3, 2], [1001, 2, 3, 2]),
  "a batch of dot products": batched([0, 3], [0, 3], [21, 1, 1, 35]),
  "an axis that neither operand has": batched([1, 3], [3, 2]),
  "attention heads": {
    sizes: [2, 3, 10, 10, 8],
    over: [4],
    left: { order: [0, 2, 1, 4] },
    right: { order: [0, 3, 1, 4] },
  },
  "a depth of two axes": {
    sizes: [9, 10, 3, 7],
    over: [2, 3],
    left: { order: [2, 0, 3] },
    right: { order: [3, 2, 1] },
  },
  "an operand that is constant along the depth": viewed({ order: [0] }, { order: [2, 1] }),
  "unaligned operands": viewed({ strides: [21, 0, 1], before: 1 }, { strides: [0, 1, 18], before: 2 }),
  "shifted operands": viewed({ order: [0, 2], shift: 8 }, { order: [2, 1], shift: 36 }),
  "no unit stride": viewed({ strides: [45, 0, 2] }, { strides: [0, 3, 50] }),
  "reversed operands": viewed({ strides: [-20, 0, -1] }, { strides: [0, -1, 16] }),
  "ragged parts": { ...matmul(13, 19, 203, "tn"), parts: 4 },
  "parts of one step": { ...matmul(8, 8, 3), parts: 3 },
  "a batch in parts": { ...batched([0, 1, 3], [0, 3, 2], [3, 9, 14, 50]), parts: 3 },
  "the parts asked for": { ...matmul(16, 12, 20_001, "tn"), parts: "asked" },
};

export const CONTRACTION_CASES: Cases = {
  ...casesFor(PRODUCTS, (job, spec) => job.contract(spec)),
  "rows and columns of 1 to 9": (job) => {
    for (let size = 1; size <= 9; size++) job.contract(matmul(size, 10 - size, 1 + ((size * 4) % 9)));
  },
  "full f32 precision": (job) => {
    job.tolerance = { absolute: 2e-5 };
    job.contract(withFill(matmul(70, 72, 128), job.uniform()));
  },
  "NaN and infinity reach only their own rows and columns": (job) => {
    const withAt = (at: number, value: number): ViewSpec => ({ fill: (i) => (i === at ? value : 1 + (i % 3)) });
    const { left, right, ...space } = matmul(13, 19, 7);
    job.contract({
      ...space,
      left: { ...left, ...withAt(14, Number.NaN) },
      right: { ...right, ...withAt(19, Infinity) },
    });
  },
  "one buffer as both operands": (job) => {
    job.contract(matmul(11, 11, 9, "nt"));
    const [kernel] = job.kernels;
    if (kernel.kind === "contract")
      job.kernels[0] = { ...kernel, right: { ...kernel.right, buffer: kernel.left.buffer } };
  },
  ...casesFor({ small: matmul(13, 19, 7), aligned: matmul(128, 64, 32, "nt") }, linearLayer, "bias and ReLU, "),
  "an epilogue with a residual, numbers, indices and each type": (job) =>
    job.contract(batched([0, 1, 3], [0, 2, 3]), (body) => {
      const scaled = body
        .product()
        .mul(body.number(0.25))
        .add(body.rowInput({ shift: 4 }));
      body.rowOutput(body.coordinate(2).le(body.coordinate(1)).select(scaled, -Infinity));
      body.rowOutput(scaled.cast("i32").add(body.input({ type: "i32", order: [0, 1] })));
    }),
  "an epilogue with math functions": (job) => {
    job.tolerance = ROUNDED;
    job.contract(withFill(matmul(21, 24, 16), job.uniform()), (body) => body.rowOutput(body.product().tanh().exp()));
  },
  ...casesFor(
    {
      transposed: { order: [1, 0] },
      "padded and unaligned": { strides: [23, 1, 0], before: 3, after: 2 },
      "strided and reversed": { strides: [-41, 2, 0] },
      shifted: { shift: 12 },
    },
    (job, output) => job.contract(matmul(13, 20, 9), (body) => body.rowOutput(body.product(), output)),
    "an output that is ",
  ),
};

/** Only for backends that have float16. */
export const FLOAT16_CASES: Cases = casesFor(
  { ...inEveryLayout(64, 48, 80), odd: matmul(35, 19, 27), "in parts": { ...matmul(32, 32, 500, "tn"), parts: 3 } },
  (job, spec) => {
    // Operands are float16 already, as WGSL may round either way. Their sums overflow it, and are exact in f32.
    job.contract({ ...withFill(spec, { fill: () => job.random.integer(0, 150) }), float16: true });
  },
);

function withFill(spec: ContractionSpec, fill: ViewSpec): ContractionSpec {
  return { ...spec, left: { ...spec.left, ...fill }, right: { ...spec.right, ...fill } };
}

function linearLayer(job: Job, spec: ContractionSpec): void {
  job.contract(spec, (body) => {
    const sum = body.product().add(body.input({ order: [1] }));
    body.rowOutput(sum);
    body.rowOutput(sum.max(0));
    body.rowOutput(sum.gt(0));
  });
}
