// `pnpm bench-mpi [--mpi mpich|openmpi] [--steps N] [--rounds N]`: what data-parallel training costs on two ranks.
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { hasMpi, type MpiImplementation, mpiImplementations, startJob } from "@kindling/adapters/mpi";
import { formatReport, type Measured, TARGET } from "./report.ts";

const { values } = parseArgs({
  options: {
    mpi: { type: "string" },
    steps: { type: "string", default: "40" },
    rounds: { type: "string", default: "7" },
  },
});
if (![values.steps, values.rounds].every((text: string): boolean => /^[1-9]\d{0,3}$/.test(text))) {
  throw new Error("--steps and --rounds must be whole numbers from 1 to 9999");
}
const chosen = mpiImplementations.filter(
  (name: MpiImplementation): boolean => (values.mpi ?? name) === name && hasMpi(name),
);
if (chosen.length === 0) throw new Error(`found no ${values.mpi ?? "MPI"}; run \`apt install mpich openmpi-bin\``);

const script = fileURLToPath(new URL("rank.js", import.meta.url));
for (const name of chosen) {
  const { code, stdout, stderr } = await startJob(name, 2, [script, values.steps, values.rounds]).ended;
  if (code !== 0) throw new Error(`the job failed under ${name}:\n${stdout}${stderr}`);
  const measured: Measured = JSON.parse(stdout);
  const verdict = measured.alone / measured.together >= TARGET ? "met" : "MISSED";
  console.log(`${name}, ${cpus()[0].model.trim()}, Node ${process.versions.node}\n\n${formatReport(measured)}\n`);
  console.log(`The target of ${100 * TARGET}% is ${verdict}.\n`);
}
