import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";

/** What started this process as one rank of a job. */
export interface Launcher {
  readonly name: string;
  /** The libraries that can talk to it, likeliest first. */
  readonly libraries: readonly string[];
  /** How many ranks it started, if it says. */
  readonly worldSize: number | null;
}

export const HOW_TO_INSTALL =
  "Install MPICH or Open MPI: on Debian and Ubuntu, `apt install mpich` or `apt install openmpi-bin`.";

const OPEN_MPI = ["libmpi.so.40"];
/** Debian's name for it, then that of other builds and of the libraries that share its ABI. */
const MPICH = ["libmpich.so.12", "libmpi.so.12"];

/** Null for a process that was started by itself, even from a Slurm batch script. */
export function findLauncher(env: NodeJS.ProcessEnv): Launcher | null {
  const size = (text: string | undefined): number | null => Number(text) || null;
  if (env.OMPI_COMM_WORLD_SIZE) {
    return { name: "Open MPI's mpiexec", libraries: OPEN_MPI, worldSize: size(env.OMPI_COMM_WORLD_SIZE) };
  }
  if (env.PMI_SIZE || env.PMI_PORT) {
    if (env.PMI_FD) assertInherited(env.PMI_FD);
    return { name: "MPICH's mpiexec, or srun --mpi=pmi2", libraries: MPICH, worldSize: size(env.PMI_SIZE) };
  }
  const tasks = size(env.SLURM_STEP_NUM_TASKS);
  if (env.PMIX_RANK) return { name: "a PMIx launcher", libraries: [...OPEN_MPI, ...MPICH], worldSize: tasks };
  if (tasks === null || tasks === 1) return null;
  throw new Error(
    `initMpi: srun started ${tasks} tasks that cannot reach each other. ` +
      "Give it --mpi=pmix for Open MPI, or --mpi=pmi2 for MPICH.",
  );
}

/** This kind of launcher is reached through an open socket, which a Node program does not pass on to its children. */
function assertInherited(descriptor: string): void {
  // After a plain stat of a socket, Node 20 stops following symbolic links in its next import.
  if (statSync(`/dev/fd/${descriptor}`, { bigint: true, throwIfNoEntry: false })?.isSocket()) return;
  throw new Error(
    "initMpi: the connection to the launcher was lost in a program between it and this one, such as npx, pnpm or " +
      "tsx. Launch node itself, as in `mpiexec -n 2 node --import tsx train.ts`, or give mpiexec -pmi-port.",
  );
}

export function isLauncherInstalled({ PATH = "" }: NodeJS.ProcessEnv): boolean {
  return PATH.split(delimiter).some((folder: string): boolean => existsSync(join(folder, "mpiexec")));
}
