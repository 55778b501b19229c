import { convolutionPasses, type Job, matmul } from "@kindling/kernel-suite";

const depthwise = { batch: 3, height: 9, width: 9, inputs: 1, outputs: 1, groups: 22, window: 3 };

/** Shapes just past each limit at which the generators cut work into blocks, tiles or tasks. */
export const BLOCKING_CASES: Record<string, (job: Job, view: object) => void> = {
  "several blocks of columns and of depth": (job, view) => {
    const { left, right, ...spec } = matmul(35, 259, 387);
    job.contract({ ...spec, left: { ...left, ...view }, right });
  },
  "several blocks of rows": (job, view) => {
    const { left, right, ...spec } = matmul(1031, 9, 390, "tt");
    job.contract({ ...spec, left: { ...left, ...view }, right });
  },
  "every height of the last tile, at a depth of 1 and of 2": (job, view) => {
    for (let rows = 13; rows <= 25; rows++) {
      const { left, right, ...spec } = matmul(rows, 32, 1 + (rows % 2));
      job.contract({ ...spec, left: { ...left, ...view }, right });
    }
  },
  "too deep to keep a block of columns packed": (job, view) => {
    const { left, right, ...spec } = matmul(53, 131, 1700);
    job.contract({ ...spec, left: { ...left, ...view }, right });
  },
  "like products in a row, of which none may use what another packed": (job, view) => {
    for (let i = 0; i < 3; i++) {
      const { left, right, ...spec } = matmul(200, 40, 70);
      job.contract({ ...spec, left, right: { ...right, ...view } });
    }
  },
  "a deep product in parts": (job, view) => {
    const { left, right, ...spec } = matmul(21, 30, 4099, "tn");
    job.contract({ ...spec, left: { ...left, ...view }, right, parts: "asked" });
  },
  "few rows by a matrix, in each layout and past each edge": (job, view) => {
    const shapes = [
      [1, 33, 32],
      [1, 4200, 35],
      [2, 147, 131],
      [5, 130, 149],
      [8, 128, 128],
      [31, 1030, 515],
    ];
    for (const [i, [rows, columns, depth]] of shapes.entries()) {
      for (const layout of ["nt", i % 2 ? "nn" : "tn"] as const) {
        const { left, right, ...spec } = matmul(rows, columns, depth, layout);
        job.contract({ ...spec, left, right: { ...right, ...view } });
      }
    }
  },
  "depthwise convolutions": (job, view) => {
    for (const spec of Object.values(convolutionPasses(depthwise))) {
      job.contract({ ...spec, left: { ...spec.left, ...view } });
    }
  },
  "depthwise convolutions with several blocks of channels, and with a stride": (job, view) => {
    for (const more of [
      { groups: 263, window: 5, batch: 1 },
      { stride: 2, width: 50 },
      { outputs: 2, dilation: 2 },
    ]) {
      for (const spec of Object.values(convolutionPasses({ ...depthwise, ...more }))) {
        job.contract({ ...spec, left: { ...spec.left, ...view } });
      }
    }
  },
  "convolutions in groups that share a vector: of each width, past a tile and past a block": (job, view) => {
    for (const [channels, groups, stride] of [
      [2, 131, 1],
      [4, 19, 2],
      [8, 3, 1],
      [16, 5, 1],
    ]) {
      const sizes = { batch: 2, height: 4, width: 7, inputs: channels, outputs: channels, groups, stride };
      for (const spec of Object.values(convolutionPasses({ ...depthwise, ...sizes }))) {
        job.contract({ ...spec, left: { ...spec.left, ...view } });
      }
    }
  },
  "convolutions in groups, with a bias for each channel or shared by the groups": (job, view) => {
    const { forward } = convolutionPasses({ ...depthwise, inputs: 4, outputs: 4, groups: 5 });
    for (const order of [[3, 4], [4]]) {
      job.contract({ ...forward, left: { ...forward.left, ...view } }, (body) =>
        body.rowOutput(body.product().add(body.input({ order }))),
      );
    }
  },
  "3 by 3 convolutions in tiles: odd and even, with an epilogue": (job, view) => {
    for (const [batch, height, width] of [
      [1, 13, 12],
      [2, 10, 11],
      [2, 11, 11],
      [1, 43, 41],
    ]) {
      const passes = convolutionPasses({ batch, height, width, inputs: 70, outputs: 67, window: 3 });
      const spec = passes[batch === 1 ? "input gradient" : "forward with weights as stored"];
      job.contract({ ...spec, left: { ...spec.left, ...view } }, (body) => {
        const biased = body.product().add(body.input({ order: [4] }));
        body.rowOutput(biased.add(body.input({ order: [0, 1, 2, 4] })).max(0));
        body.rowOutput(biased.mul(body.number(3)), { order: [0, 4, 1, 2] });
      });
    }
  },
  "convolutions to a few channels, and filters' gradients with their taps innermost": (job, view) => {
    for (const [inputs, outputs] of [
      [12, 7],
      [32, 53],
    ]) {
      const passes = convolutionPasses({ batch: 2, height: 7, width: 9, inputs, outputs, window: 4 });
      for (const [name, spec] of Object.entries(passes)) {
        const write = (body) => body.rowOutput(body.product(), { order: [0, 4, 3, 1, 2] });
        job.contract({ ...spec, left: { ...spec.left, ...view } }, name === "weight gradient" ? write : undefined);
      }
    }
  },
  "like maps with other numbers, of which one reads a buffer twice": (job, view) => {
    for (const factor of [2, 3, 4, 5]) {
      job.map([300], (body) => body.output(body.input(view).mul(body.number(factor)).add(body.input())));
    }
    for (const i of [0, 2])
      job.kernels[i] = { ...job.kernels[i], loads: job.kernels[i].loads.with(1, job.kernels[i].loads[0]) };
  },
  "a map wider than a tile, with values for each column": (job, view) =>
    job.map([70, 2051], (body) =>
      body.output(
        body.input(view).mul(
          body
            .input({ order: [1] })
            .abs()
            .add(1),
        ),
      ),
    ),
  "a transposition": (job, view) => job.map([301, 403], (body) => body.output(body.input(view), { order: [1, 0] })),
  "column sums wider than a tile": (job, view) =>
    job.loop({ sizes: [261, 2051], over: [0] }, (body) => body.rowOutput(body.reduce("sum", body.input(view)))),
  "rows at and past the limit of scratch": (job, view) => {
    for (const length of [16_384, 16_385]) {
      job.loop({ sizes: [5, length], over: [1] }, (body) => {
        const costly = body.input(view).div(4).abs();
        body.output(costly.sub(body.reduce("sum", costly)));
      });
    }
  },
  "a group with more members than one launch takes": (job, view) =>
    job.group(
      Array.from({ length: 2500 }, (_, i) => 1 + (i % 90)),
      (body) => body.output(body.input(view).add(1)),
    ),
  "lines too long to sort in scratch": (job, view) => {
    const sizes = [7, 49_200];
    const [source, target] = [job.input(sizes, view), job.output(sizes, { type: "i32" })];
    job.kernels.push({ kind: "sort", sizes, type: "f32", descending: true, source, target });
  },
};
