import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { canTest } from "./skip.ts";

/** Debian's name for each launcher, and what lets it start more ranks than cores, as root. */
const LAUNCHERS = {
  mpich: ["mpiexec.mpich"],
  openmpi: ["mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"],
} as const;

export type MpiImplementation = keyof typeof LAUNCHERS;

export const mpiImplementations = Object.keys(LAUNCHERS) as MpiImplementation[];

export interface Job {
  readonly launcher: ChildProcessWithoutNullStreams;
  readonly ended: Promise<{ code: number | null; stdout: string; stderr: string }>;
}

export function hasMpi(implementation: MpiImplementation): boolean {
  return spawnSync(LAUNCHERS[implementation][0], ["--version"]).status === 0;
}

/** Whether tests under a launcher can run. If it is missing, this says what is skipped, or throws when `CI` is set. */
export function canTestWithMpi(implementation: MpiImplementation): boolean {
  const missing = `${LAUNCHERS[implementation][0]} is not installed; run \`apt install mpich openmpi-bin\`.`;
  return canTest("MPI", hasMpi(implementation), missing);
}

/** Starts Node with `args` as `ranks` ranks on this machine. A job that hangs is ended after ten minutes. */
export function startJob(implementation: MpiImplementation, ranks: number, args: readonly string[]): Job {
  const [command, ...flags] = LAUNCHERS[implementation];
  const launcher = spawn(command, [...flags, "-n", String(ranks), process.execPath, ...args], { timeout: 600_000 });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    launcher[stream].setEncoding("utf8").on("data", (text: string): void => {
      output[stream] += text;
    });
  }
  const ended: Job["ended"] = new Promise((resolve, reject): void => {
    launcher.on("error", reject).on("close", (code: number | null): void => resolve({ ...output, code }));
  });
  return { launcher, ended };
}
