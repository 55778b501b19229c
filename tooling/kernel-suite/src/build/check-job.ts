import { buffersOf, type Kernel } from "@kindling/graph";
import { referenceBackend } from "../reference/backend.ts";
import { wordsOf } from "../reference/memory.ts";
import type { Job, Tolerance } from "./job.ts";
import { type Outcome, PreparedJob, runJob } from "./run-job.ts";

/** Runs a job twice on its backend, and throws unless both runs agree exactly and match the reference. */
export async function checkJob(job: Job): Promise<Outcome> {
  const expected = await runOnReference(job);
  const prepared = new PreparedJob(job);
  try {
    const first = await prepared.run();
    compareOutcomes(job, first, expected);
    compareOutcomes(job, await prepared.run(), first, { signedZeros: true }, "the first run");
    return first;
  } finally {
    prepared.executable.dispose();
  }
}

/** The reference takes on the limits of the job's backend, so that it rejects a kernel that exceeds them. */
export function runOnReference(job: Job): Promise<Outcome> {
  return runJob(job, referenceBackend({ limits: job.backend.limits, float16: job.backend.info.float16 }));
}

export function compareOutcomes(
  job: Job,
  actual: Outcome,
  expected: Outcome,
  tolerance: Tolerance = job.tolerance,
  source = "the reference",
): void {
  if (actual.fault !== expected.fault) {
    throw new Error(`the fault was ${actual.fault ?? "none"}, but ${source} had ${expected.fault ?? "none"}`);
  }
  for (const [id, wanted] of expected.buffers.entries()) {
    const got = actual.buffers[id];
    const allowed = job.buffers[id].type === "f32" ? tolerance : {};
    const wrong: number[] = [];
    for (let i = 0; i < wanted.length; i++) if (!isClose(got[i], wanted[i], allowed)) wrong.push(i);
    if (wrong.length === 0) continue;
    const writer = job.kernels.findLast((kernel) => buffersOf(kernel).writes.includes(id));
    const inputsAt = writer ? alignedInputs(job, writer, wanted.length) : (): string => "";
    const lines = wrong.slice(0, 8).map((i) => `  [${i}] is ${show(got[i])}, not ${show(wanted[i])}${inputsAt(i)}`);
    const heading = `buffer ${id} differs from ${source} at ${wrong.length} of ${wanted.length} elements`;
    throw new Error([heading, ...lines, writer ? `written by ${summary(writer)}` : "nothing writes it"].join("\n"));
  }
}

function isClose(got: number, wanted: number, { relative = 0, absolute = 0, signedZeros = false }: Tolerance): boolean {
  if (got === 0 && wanted === 0) return !signedZeros || Object.is(got, wanted);
  if (!Number.isFinite(wanted)) return Object.is(got, wanted);
  return Math.abs(got - wanted) <= absolute + relative * Math.abs(wanted);
}

/** For a flat map, the inputs behind an element of its output. */
function alignedInputs(job: Job, kernel: Kernel, length: number): (position: number) => string {
  if (kernel.kind !== "loop" || `${kernel.sizes}` !== `${length}`) return () => "";
  return (position) => {
    const values = kernel.loads.map(({ buffer, offset, strides, shift }) => {
      const { contents, type } = job.buffers[buffer];
      const origin = offset + (shift === undefined ? 0 : job.numbers[shift]);
      return show(wordsOf(contents.buffer)[type][origin + position * strides[0]]);
    });
    return ` (inputs ${values.join(", ")})`;
  };
}

function show(value: number): string {
  return Object.is(value, -0) ? "-0" : `${value}`;
}

function summary(kernel: Kernel): string {
  return JSON.stringify(kernel, (key, value) => (key === "program" ? value.key : value)).slice(0, 1500);
}
