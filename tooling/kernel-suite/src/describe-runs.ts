import { type Backend, OutOfMemoryError } from "@kindling/graph";
import { describe, expect, test } from "vitest";
import { checkJob, compareOutcomes, runOnReference } from "./build/check-job.ts";
import { Job } from "./build/job.ts";
import { Fault, PreparedJob } from "./build/run-job.ts";
import { guardedLookup, oneBad } from "./cases/gathers.ts";

function scaling(backend: Backend, length = 1001): Job {
  const job = new Job(backend, "scaling");
  const state = job.input([length]);
  job.map([length], (body) => body.store(state, body.load(state).mul(2).add(body.number(1))));
  return job;
}

/** What a backend promises about allocations. */
export function describeMemory(backend: () => Backend): void {
  describe("memory", () => {
    test("its limits are usable", () => {
      const { maxBuffers, alignment } = backend().limits;
      expect(maxBuffers).toBeGreaterThanOrEqual(6);
      expect(alignment).toBeGreaterThanOrEqual(16);
      expect(Math.log2(alignment) % 1).toBe(0);
    });

    test("writes and reads take copies, in order", async () => {
      const device = backend();
      const allocation = device.allocate(20);
      const data = Int32Array.of(9, 1, 2, 3, 4, -1);
      device.write(allocation, data.subarray(1));
      const before = device.read(allocation, 4, 16);
      device.write(allocation, data.fill(7).subarray(0, 2));
      data.fill(0);
      const after = device.read(allocation, 0, 20);
      if (device.readSync) expect([...new Int32Array(device.readSync(allocation, 4, 8))]).toEqual([7, 3]);
      device.free(allocation);
      const next = device.allocate(20);
      device.write(next, new Int32Array(5));
      expect([...new Int32Array(await before)]).toEqual([2, 3, 4, -1]);
      expect([...new Int32Array(await after)]).toEqual([7, 7, 3, 4, -1]);
      device.free(next);
    });

    test("allocations keep their contents while others come and go", async () => {
      const device = backend();
      const { random } = new Job(device, "churn");
      const held = Array.from({ length: 120 }, (_, mark) => {
        const data = new Int32Array(random.pick([1, 3, 64, 1000, 70_001, 300_000])).fill(mark);
        const allocation = device.allocate(data.byteLength);
        device.write(allocation, data);
        if (random.chance(0.4)) return [{ allocation, mark, bytes: data.byteLength }];
        device.free(allocation);
        return [];
      });
      for (const { allocation, mark, bytes } of held.flat()) {
        const contents = new Int32Array(await device.read(allocation, 0, bytes));
        expect(contents.findIndex((word) => word !== mark)).toBe(-1);
        device.free(allocation);
      }
    });

    test("usage rises, peaks and returns to where it began", async () => {
      const device = backend();
      await device.synchronize();
      device.resetPeak();
      const start = device.memory().usedBytes;
      const allocations = [4, 1000, 1 << 20].map((bytes) => device.allocate(bytes));
      const { usedBytes, reservedBytes } = device.memory();
      expect(usedBytes).toBeGreaterThanOrEqual(start + 1004 + (1 << 20));
      expect(reservedBytes).toBeGreaterThanOrEqual(usedBytes);
      for (const allocation of allocations) device.free(allocation);
      await device.synchronize();
      expect(device.memory()).toMatchObject({ usedBytes: start, peakBytes: usedBytes });
      device.resetPeak();
      expect(device.memory().peakBytes).toBe(start);
    });

    test("too large an allocation throws, and the backend carries on", async () => {
      const device = backend();
      const start = device.memory().usedBytes;
      for (const bytes of [device.limits.maxBytes + 4, 2 ** 45]) {
        expect(() => device.allocate(bytes)).toThrow(OutOfMemoryError);
      }
      expect(device.memory().usedBytes).toBe(start);
      await checkJob(scaling(device));
    });
  });
}

/** What a backend promises about the order of runs, and about their errors. */
export function describeRuns(backend: () => Backend): void {
  describe("runs", () => {
    test("queued runs each see their own numbers, and outlive their plan and allocations", async () => {
      const device = backend();
      const prepared = new PreparedJob(scaling(device));
      const allocations = prepared.upload();
      const numbers = new Float32Array(1);
      const reads = [prepared.download(allocations)];
      for (const addend of [1, 10, 100]) {
        prepared.executable.run(allocations, new Int32Array(numbers.fill(addend).buffer), prepared.report);
        if (addend !== 1) reads.push(prepared.download(allocations));
      }
      numbers.fill(Number.NaN);
      prepared.executable.dispose();
      for (const allocation of allocations.splice(0)) device.free(allocation);
      const [[start], [second], [third]] = await Promise.all(reads);
      expect([...second]).toEqual([...start].map((x) => 4 * x + 12));
      expect([...third]).toEqual([...start].map((x) => 8 * x + 124));
    });

    test("one plan runs on other allocations and shifts", async () => {
      const device = backend();
      const job = new Job(device, "shifts");
      job.map([3, 10], (body) => body.output(body.input({ shift: 16 }).add(1), { shift: 16 }));
      const prepared = new PreparedJob(job);
      const held = [];
      for (const shifts of [
        [16, 0],
        [0, 8],
        [4, 16],
      ]) {
        job.numbers.splice(0, 2, ...shifts);
        compareOutcomes(job, await prepared.run(), await runOnReference(job));
        held.push(...prepared.upload());
      }
      for (const allocation of held) device.free(allocation);
      prepared.executable.dispose();
    });

    test("a fault is thrown once, by the run or the next read, however many points fail", async () => {
      const device = backend();
      const job = new Job(device);
      job.map([5000], (body) => body.output(guardedLookup(body, { ...oneBad(0, 0), fill: [99] })));
      const prepared = new PreparedJob(job);
      const allocations = prepared.upload();
      const runAndRead = async (): Promise<void> => {
        prepared.executable.run(allocations, new Int32Array(0), prepared.report);
        await device.read(allocations[0], 0, 4);
      };
      await expect(runAndRead()).rejects.toEqual(new Fault("99 is not below 10"));
      await device.synchronize();
      await prepared.download(allocations);
      for (const allocation of allocations) device.free(allocation);
      prepared.executable.dispose();
      await checkJob(scaling(device));
    });

    test("kernels that commit do not run after a failed guard, until its error has been thrown", async () => {
      const device = backend();
      const job = new Job(device);
      job.map([1], (body) => {
        const label = body.number(0).cast("i32");
        body.output(label.guard(label.lt(5), (value) => `${value} is too large`));
      });
      const state = job.input([300], { fill: [1] });
      job.map([300], (body) => body.store(state, body.load(state).add(1)));
      const prepared = new PreparedJob(job);
      const allocations = prepared.upload();
      const run = (label: number): void =>
        prepared.executable.run(allocations, new Int32Array(Float32Array.of(label).buffer), {
          ...prepared.report,
          commitFrom: 1,
        });
      const counts = async (): Promise<Set<number>> => new Set((await prepared.download(allocations))[1]);
      await expect(async () => {
        for (const label of [0, 9, 0, 0]) run(label);
        await device.synchronize();
      }).rejects.toThrow("9 is too large");
      expect(await counts()).toEqual(new Set([2]));
      run(0);
      expect(await counts()).toEqual(new Set([3]));
      for (const allocation of allocations) device.free(allocation);
      prepared.executable.dispose();
    });

    test("a profiled run times each kernel", async () => {
      const job = scaling(backend());
      job.loop({ sizes: [9, 33], over: [1] }, (body) => body.rowOutput(body.reduce("sum", body.input())));
      const prepared = new PreparedJob(job);
      const times: number[] = [];
      const time = (kernel: number, milliseconds: number): void => {
        times[kernel] = milliseconds;
      };
      compareOutcomes(job, await prepared.run({ ...prepared.report, time }), await runOnReference(job));
      expect(Array.from(times, (milliseconds) => milliseconds >= 0)).toEqual([true, true]);
      prepared.executable.dispose();
    });
  });
}
