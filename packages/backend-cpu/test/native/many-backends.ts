// A program for processes.full.test.ts. Workers are stopped while they start, load koffi, spin and sleep, and some never are.
import { setTimeout } from "node:timers/promises";
import { CpuBackend } from "../../src/cpu-backend.ts";
import { platform } from "../../src/platform/node.ts";
import { prepareFill } from "./fill.ts";
import { countingWorkerCalls } from "./worker-calls.ts";

const target = { threads: 3, lanes: 4, sharedMemory: true, relaxedSimd: false, vectorRegisters: 16 } as const;
const workers = countingWorkerCalls(platform);
let wrong = 0;
for (let i = 0; i < 24; i++) {
  const backend = new CpuBackend(workers.platform, target, true);
  const fill = prepareFill(backend, i, 500_000);
  const before = workers.calls();
  do if (!fill()) wrong++;
  while (i % 8 === 0 && workers.calls() === before && !backend.info.features.threads.reason);
  await setTimeout(4 * i);
  if (i < 22) backend.dispose();
  gc();
}
console.log(JSON.stringify({ wrong, workersRan: workers.calls() > 0 }));
