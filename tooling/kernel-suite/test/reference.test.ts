import { type Kernel, OutOfMemoryError } from "@kindling/graph";
import { describe, expect, test } from "vitest";
import { checkJob, Job, matmul, type ReferenceSource, referenceBackend, runJob } from "../src/index.ts";
import { rewriting } from "./lowered.ts";

const counting = { fill: (position: number) => position + 1 };

/** Every buffer after a job has run. */
async function buffersAfter(build: (job: Job) => unknown) {
  const job = new Job(referenceBackend({ float16: true }));
  build(job);
  return (await runJob(job)).buffers.map((buffer) => [...buffer]);
}

describe("answers worked out by hand", () => {
  test("a map with a reversed, shifted view", async () => {
    const buffers = await buffersAfter((job) =>
      job.map([2, 2], (body) => body.output(body.input({ strides: [-2, 1], shift: 4, ...counting }).mul(10))),
    );
    expect(buffers[1]).toEqual([70, 80, 50, 60]);
  });

  test("rounding, casts and erf", async () => {
    const buffers = await buffersAfter((job) =>
      job.map([5], (body) => {
        const x = body.input({ fill: [0.5, -1.5, 2.5, 1e10, Number.NaN] });
        for (const value of [x.round(), x.cast("i32"), x.erf()]) body.output(value);
      }),
    );
    expect(buffers[1]).toEqual([0, -2, 2, 1e10, Number.NaN]);
    expect(buffers[2]).toEqual([0, -1, 2, 2 ** 31 - 1, 0]);
    expect(buffers[3]).toEqual([0.520499878, -0.966105146, 0.999593048, 1, Number.NaN].map(Math.fround));
  });

  test("column sums in ragged parts", async () => {
    const buffers = await buffersAfter((job) =>
      job.loop({ sizes: [3, 2], over: [0], parts: 2 }, (body) =>
        body.rowOutput(body.reduce("sum", body.input(counting))),
      ),
    );
    expect(buffers[1]).toEqual([4, 6, 5, 6]);
  });

  test("two passes", async () => {
    const buffers = await buffersAfter((job) =>
      job.loop({ sizes: [2, 3], over: [1] }, (body) => {
        const x = body.input(counting);
        body.output(body.reduce("sum", x).sub(x));
      }),
    );
    expect(buffers[1]).toEqual([5, 4, 3, 11, 10, 9]);
  });

  test("a matrix product, and one in float16", async () => {
    const { left, right, ...space } = matmul(2, 2, 2);
    const buffers = await buffersAfter((job) => {
      job.contract({ ...space, left: { ...left, ...counting }, right: { ...right, fill: [5, 6, 7, 8] } });
      job.contract({ sizes: [4], left: { fill: [2049, 2051, 65520, 4e-8] }, right: { fill: [1] }, float16: true });
    });
    expect(buffers[2]).toEqual([19, 22, 43, 50]);
    expect(buffers[5]).toEqual([2048, 2052, Infinity, 2 ** -24]);
  });

  test("scan, sort and scatter", async () => {
    const buffers = await buffersAfter((job) => {
      const line = { sizes: [5], type: "f32", source: job.input([5], { fill: [2, 0, 2, -0, Number.NaN] }) } as const;
      job.kernels.push({ kind: "scan", ...line, reducer: "sum", target: job.output([5]) });
      job.kernels.push({ kind: "sort", ...line, descending: true, target: job.output([5], { type: "i32" }) });
      const [index, target] = [job.input([5], { type: "i32", fill: [1, 0, 1, -1, 2] }), job.input([2], counting)];
      job.kernels.push({ kind: "scatter", ...line, mode: "add", index, target, targetLength: 2 });
    });
    expect([buffers[1], buffers[2], buffers[4]]).toEqual([
      [2, 2, 4, 4, Number.NaN],
      [4, 0, 2, 1, 3],
      [1, 6],
    ]);
  });

  test("a custom kernel", async () => {
    const source: ReferenceSource = {
      run: (output, [input], [scale], shapes) => output.set(input.map((x) => x * scale + shapes.inputs[0][0])),
    };
    const buffers = await buffersAfter((job) => {
      const [input, output] = [job.input([2], counting), job.output([2])].map(({ buffer }) => ({
        buffer,
        type: "f32" as const,
        shape: [2],
      }));
      job.kernels.push({ kind: "custom", source, inputs: [input], output, numbers: [job.number(10)] });
    });
    expect(buffers[1]).toEqual([12, 22]);
  });
});

const INVALID: Record<string, (job: Job) => unknown> = {
  "outside buffer": (job) => job.map([4], (body) => body.output(body.load(job.input([3])))),
  "multiple of 4": (job) => job.map([4], (body) => body.output(body.input({ shift: 2 }))),
  "two points store": (job) => job.map([2, 2], (body) => body.output(body.input(), { strides: [1, 1] })),
  "varies within a row": (job) => job.loop({ sizes: [4], over: [0] }, (body) => body.rowOutput(body.input())),
  "reduced axes last": (job) =>
    job.loop({ sizes: [3, 4], over: [0] }, (body) => body.output(body.reduce("sum", body.input()))),
  "different addresses": (job) => {
    const all = job.input([5]);
    job.map([4], (body) => body.store(all, body.load({ ...all, offset: 1 })));
  },
  "overlaps another": (job) => {
    const first = job.input([4]);
    job.map([4], (body) => body.store(job.reuse(first), body.load(first)));
  },
  "only stores the product": (job) =>
    job.contract({ ...matmul(2, 2, 4), parts: 2 }, (body) => body.rowOutput(body.product().neg())),
  "share one program": (job) => job.group([2, 3], (body, length) => body.output(body.input().add(length))),
};

test.each(Object.keys(INVALID))("a broken kernel is rejected: %s", async (message) => {
  await expect(buffersAfter(INVALID[message])).rejects.toThrow(message);
});

test("memory starts as poison, is bounded, and is freed only once", () => {
  const backend = referenceBackend({ capacity: 8 });
  const allocation = backend.allocate(8);
  expect([...new Float32Array(backend.readSync(allocation, 0, 8))]).toEqual([Number.NaN, Number.NaN]);
  expect(() => backend.allocate(4)).toThrow(OutOfMemoryError);
  backend.free(allocation);
  expect(() => backend.free(allocation)).toThrow("freed");
  expect(backend.allocate(8).bytes).toBe(8);
});

describe("a faulty backend is caught", () => {
  const check = (backend = referenceBackend()) => {
    const job = new Job(backend);
    job.map([5], (body) => body.output(body.input({ after: 1, ...counting })));
    return checkJob(job);
  };
  const withSize = (size: number) => (kernel: Kernel) => ({ ...kernel, sizes: [size] });

  test("when it drops a tail", async () => {
    await expect(check(rewriting(withSize(4)))).rejects.toThrow("[4] is NaN, not 5");
  });

  test("when it writes past a buffer", async () => {
    const backend = rewriting(withSize(6));
    const { prepare } = backend;
    backend.prepare = (plan) => prepare({ ...plan, buffers: plan.buffers.map((it) => ({ ...it, bytes: 24 })) });
    await expect(check(backend)).rejects.toThrow("outside every buffer");
  });
});
