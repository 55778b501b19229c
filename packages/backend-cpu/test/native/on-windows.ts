// A program for windows.full.test.ts.
import { checkJob, Job, matmul, PreparedJob } from "@kindling/kernel-suite";
import { CpuBackend } from "../../src/cpu-backend.ts";
import { platform } from "../../src/platform/node.ts";
import { WINDOWS } from "../../src/x86/stubs.ts";
import { instructionSets } from "../tiers.ts";
import { lostRegisters } from "./kept-registers.ts";
import { countingWorkerCalls } from "./worker-calls.ts";

const target = { threads: 3, lanes: 4, sharedMemory: true, relaxedSimd: false, vectorRegisters: 16 } as const;
const results = {};
for (const set of await instructionSets()) {
  const workers = countingWorkerCalls(platform);
  const backend = new CpuBackend(workers.platform, target, set);
  const job = new Job(backend);
  job.contract(matmul(131, 97, 110, "nt"));
  job.map([300_001], (body) => body.output(body.input().mul(body.input()).max(-3)));
  job.loop({ sizes: [133, 999], over: [1] }, (body) => body.rowOutput(body.reduce("sum", body.input())));
  const prepared = new PreparedJob(job);
  for (const end = Date.now() + 60_000; workers.calls() === 0 && Date.now() < end; ) await prepared.run();
  await checkJob(job);
  results[set] = { workersRan: workers.calls() > 0, lost: lostRegisters("win32", WINDOWS, set) };
  backend.dispose();
}
console.log(JSON.stringify({ platform: process.platform, results }));
