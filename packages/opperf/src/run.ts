import { type Device, defaultDevice, deviceInfo, getRandomState, setRandomState } from "@kindling/tensor";
import { nextMacrotask, useDevice } from "@kindling/tensor/internal";
import { type Case, planCases } from "./inputs/cases.ts";
import { messageOf } from "./inputs/checks.ts";
import { type Op, selectOps } from "./inputs/ops.ts";
import { ceilingsOf } from "./measure/ceilings.ts";
import { currentEnvironment } from "./measure/environment.ts";
import { measure } from "./measure/measure.ts";
import { throughputOf } from "./measure/work.ts";
import { methodOf, type PerformanceTestOptions, sizesOf } from "./options.ts";
import type { CaseResult, Ceilings, Method, Report } from "./report/report.ts";

let running = false;

/**
 * Benchmarks one op, a list of them, or with `undefined` every registered op. A case that fails is recorded, and the
 * rest go on. The device should do nothing else meanwhile.
 *
 * @example
 * const report = await runPerformanceTest(["add", "mul"], { inputs: [{ input: [256, 256], other: [256] }] });
 * console.log(formatReport(report, "md"));
 */
export async function runPerformanceTest(
  ops?: Op | readonly Op[],
  options: PerformanceTestOptions = {},
): Promise<Report> {
  const method = methodOf(options);
  const cases = planCases(selectOps(ops), options.inputs, sizesOf(options), method.dtype);
  options.signal?.throwIfAborted();
  if (running) throw new Error("a performance test is already running. Two at once would time each other.");
  running = true;
  const randomState = getRandomState();
  const previous = runningDefault();
  try {
    await useDevice(options.device ?? defaultDevice());
    return await runCases(cases, method, options);
  } finally {
    running = false;
    setRandomState(randomState);
    if (previous) await useDevice(previous);
  }
}

function runningDefault(): Device | undefined {
  try {
    return defaultDevice();
  } catch {
    return undefined;
  }
}

async function runCases(
  cases: readonly Case[],
  method: Method,
  { onProgress, signal }: PerformanceTestOptions,
): Promise<Report> {
  const { timestamps } = deviceInfo().features;
  if (method.profiler === "native" && timestamps?.enabled === false) {
    throw new Error(`the native profiler cannot time kernels here, as ${timestamps.reason}. Use the wall profiler.`);
  }
  const date = new Date().toISOString();
  const environment = currentEnvironment();
  const ceilings = await ceilingsOf(environment, method.profiler, signal);
  const results: CaseResult[] = [];
  for (const each of cases) {
    await nextMacrotask();
    signal?.throwIfAborted();
    const result = await runCase(each, method, ceilings, signal);
    results.push(result);
    onProgress?.({ result, done: results.length, total: cases.length });
  }
  return { schema: 1, date, environment, method, ceilings, results };
}

async function runCase(
  { op, inputs, description, size }: Case,
  method: Method,
  ceilings: Ceilings,
  signal?: AbortSignal,
): Promise<CaseResult> {
  const identity = { op: op.name, category: op.meta.category, inputs: description, ...(size && { size }) };
  if (!inputs) return { ...identity, error: `no default inputs fit ${op.signature}. Give it inputs.` };
  try {
    const { work, ...measured } = await measure(op, inputs, method, signal);
    const throughput = work && throughputOf(work, measured, ceilings);
    return { ...identity, ...measured, ...(throughput && { throughput }) };
  } catch (error) {
    signal?.throwIfAborted();
    // Default inputs are right for float32, so a TypeError for another dtype says that the op does not take it.
    const refusesDtype = size !== undefined && method.dtype !== "float32" && error instanceof TypeError;
    return { ...identity, [refusesDtype ? "skipped" : "error"]: messageOf(error) };
  }
}
