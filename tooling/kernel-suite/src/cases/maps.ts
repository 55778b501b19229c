import { Expr } from "@kindling/graph";
import type { Job, ViewSpec } from "../build/job.ts";
import { type Cases, casesFor, ROUNDED } from "./case.ts";

/** The sizes, and the layouts of two inputs and the output. */
const LAYOUTS: Record<string, [number[], ViewSpec, ViewSpec, ViewSpec?]> = {
  "a row broadcast": [[5, 12], {}, { order: [1] }],
  "a row broadcast of odd length": [[6, 7], {}, { order: [1] }],
  "a column broadcast": [[7, 9], {}, { order: [0] }],
  "a scalar broadcast": [[37], {}, { order: [] }],
  "an outer sum": [[9, 13], { order: [0] }, { order: [1] }],
  "a channel broadcast": [[2, 3, 25], {}, { order: [1] }],
  "a short inner axis": [[301, 3], {}, { order: [1] }],
  "a transposed input": [[67, 35], {}, { order: [1, 0] }],
  "a transposed output": [[36, 68], {}, {}, { order: [1, 0] }],
  "six permuted axes": [[2, 3, 2, 3, 2, 5], { order: [5, 3, 1, 4, 2, 0] }, { order: [0, 2, 4] }],
  "negative strides": [[5, 11], { strides: [-11, 1] }, { strides: [11, -1] }],
  "a reversed output": [[23], {}, {}, { strides: [-1] }],
  "overlapping windows": [[9, 8], { strides: [2, 1] }, { strides: [1, 1] }],
  "steps of 2 and 3": [[21], { strides: [2] }, { strides: [3] }, { strides: [2] }],
  "unaligned offsets": [[4, 16], { before: 1 }, { before: 2 }, { before: 3, after: 5 }],
  "unaligned rows": [[5, 8], { strides: [9, 1] }, { strides: [10, 1] }, { strides: [11, 1] }],
  "a padded output": [[3, 5, 6], {}, {}, { strides: [70, 10, 1], before: 12, after: 12 }],
  shifts: [[3, 8], { shift: 8 }, { shift: 0, before: 1 }, { shift: 20 }],
  "many elements": [[300_007], {}, {}],
  "many rows": [[70_001, 2], {}, { order: [0] }],
  "few long rows": [[2, 50_003], {}, { order: [0] }],
};

function combine(job: Job, [sizes, left, right, output]: (typeof LAYOUTS)[string]): void {
  job.map(sizes, (body) => body.output(body.input(left).mul(16).add(body.input(right)), output));
}

export const MAP_CASES: Cases = {
  ...casesFor(LAYOUTS, combine),
  "sizes 1 to 9 and odd tails": (job) => {
    for (const size of [1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 17, 31, 33, 255, 257, 1023]) combine(job, [[size], {}, {}]);
  },
  "rows of 2 to 9": (job) => {
    for (let size = 2; size <= 9; size++) combine(job, [[3, size], {}, { order: [0] }, { strides: [size + 1, 1] }]);
  },
  "several outputs of each type": (job) =>
    job.map([7, 11], (body) => {
      const [x, mask] = [body.input(), body.input({ type: "bool", order: [1] })];
      body.output(mask.select(x, -1));
      body.output(x.cast("i32").mul(3), { order: [1, 0] });
      body.output(x.lt(0).and(mask));
      body.output(x);
    }),
  "one value to two outputs": (job) =>
    job.map([13], (body) => {
      const doubled = body.input().mul(2);
      for (const before of [0, 1]) body.output(doubled, { before });
    }),
  "two views of one input": (job) => {
    const all = job.input([30]);
    job.map([27], (body) => body.output(body.load({ ...all, offset: 3 }).sub(body.load(all))));
  },
  "two stores into one buffer": (job) => {
    const left = job.output([5, 7], { strides: [14, 1], after: 7 });
    job.map([5, 7], (body) => {
      body.store(left, body.input());
      body.store({ ...left, offset: 7 }, body.input());
    });
  },
  "as many buffers as allowed": (job) =>
    job.map([19], (body) => {
      const inputs = Array.from({ length: Math.min(job.backend.limits.maxBuffers, 16) - 1 }, () => body.input());
      body.output(inputs.reduce((sum, input) => sum.mul(2).add(input)));
    }),
  "a fill": (job) => job.map([27], (body) => body.output(Expr.constant(2.5))),
  "numbers of each type": (job) =>
    job.map([10], (body) => {
      const [x, scale, step] = [body.input(), body.number(0.75), body.number(-7, "i32")];
      body.output(body.number(1, "bool").select(x.mul(scale), body.number(Number.NaN)));
      body.output(x.cast("i32").add(step));
      body.output(body.number(0, "bool").or(x.lt(body.number(-Infinity))));
      body.output(body.number(1, "bool"));
    }),
  "updates in place": (job) => {
    for (const size of [1, 3, 5, 8, 21, 40_001]) {
      const [a, b] = [job.input([size]), job.input([size], { before: 1 })];
      job.map([size], (body) => {
        const [x, y] = [body.load(a), body.load(b)];
        body.store(a, x.add(y).add(1));
        body.store(b, x);
      });
    }
  },
  "an update in place of a strided, shifted part": (job) => {
    const part = job.input([5, 7], { strides: [9, 1], before: 2, after: 3, shift: 4 });
    job.map([5, 7], (body) => body.store(part, body.load(part).add(body.input({ order: [1] }))));
  },
  "index operands": (job) =>
    job.map([3, 5, 7], (body) => {
      body.output(body.index());
      body.output(body.index([-3, 0, 2], -11));
      body.output(body.coordinate(1).le(body.coordinate(2)).select(body.input(), -Infinity));
    }),
  "a hash of the index": (job) =>
    job.map([1001], (body) => {
      let hash = body.index().add(body.number(123456789, "i32"));
      for (let round = 0; round < 12; round++) hash = hash.shl(13).or(hash.ushr(19)).mul(0x85ebca6b).xor(hash);
      body.output(hash);
    }),
  "GELU and sigmoid": (job) => {
    job.tolerance = ROUNDED;
    job.map([33, 31], (body) => {
      const x = body.input(job.uniform(-8, 8)).add(body.input({ order: [1], ...job.uniform() }));
      body.output(x.mul(0.5).mul(x.mul(Math.SQRT1_2).erf().add(1)));
      body.output(x.neg().exp().add(1).reciprocal());
    });
  },
  "a chain through reused memory": (job) => {
    const [input, first, second] = [job.input([1001]), job.output([1001]), job.output([1001])];
    const chain = [input, first, second, job.reuse(first), job.reuse(second), job.output([1001])];
    for (const [i, to] of chain.slice(1).entries()) {
      const reversed = { ...chain[i], offset: 1000, strides: [-1] };
      job.map([1001], (body) => body.store(to, body.load(reversed).mul(2).add(body.index().cast("f32"))));
    }
  },
};

const TENSOR_LENGTHS = [1, 2, 3, 4, 5, 7, 64, 129, 1000, 20_003];

export const GROUP_CASES: Cases = {
  "one member": (job) => job.group([13], (body) => body.output(body.input().add(1))),
  "an Adam step in place": (job) => {
    job.tolerance = ROUNDED;
    const step = job.input([1], { strides: [0], fill: [3] });
    job.group(TENSOR_LENGTHS, (body, length) => {
      const [weight, mean, variance] = [-1, -1, 0.1].map((low) => job.input([length], job.uniform(low, 1)));
      const gradient = body.input(job.uniform());
      const m = body.load(mean).mul(0.9).add(gradient.mul(0.1));
      const v = body.load(variance).mul(0.999).add(gradient.mul(gradient).mul(0.001));
      const rate = body.number(0.5).div(body.load(step));
      body.store(weight, body.load(weight).sub(rate.mul(m).div(v.sqrt().add(1e-8))));
      body.store(mean, m);
      body.store(variance, v);
    });
  },
  "members with their own numbers, scalars and offsets": (job) =>
    job.group(TENSOR_LENGTHS, (body, length) => {
      const scaled = body.input({ before: length % 4 }).mul(body.number(length % 11));
      body.output(scaled.add(body.input({ order: [], before: length % 3 })), { before: length % 5 });
      body.output(scaled.lt(0));
    }),
  ...casesFor({ "in one allocation": 1, "in an allocation each": Infinity }, manyMembers, "many members "),
};

function manyMembers(job: Job, allocations: number): void {
  job.allocations = allocations;
  const lengths = Array.from({ length: 70 }, () => job.random.integer(1, 300));
  job.group(lengths, (body) => body.output(body.input().sub(body.input())));
}
