import { cpus } from "node:os";
import { type Communicator, getRandomState, type RandomState, setRandomState } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import { MpiCommunicator } from "./communicator.ts";
import { endTogether } from "./exit.ts";
import { findLauncher, HOW_TO_INSTALL, isLauncherInstalled } from "./launcher.ts";
import { Library } from "./library.ts";
import { localRankOf, ownPlace, type Place, threadsOf, threadsOnFirstHost } from "./placement.ts";

/** The options of `initMpi`. */
export interface MpiOptions {
  /** The path of the shared library: Open MPI's, or one with MPICH's ABI. By default, the one that fits the launcher. */
  readonly library?: string;
  /** Gives no advice on installing MPI or on binding ranks to cores. */
  readonly quiet?: boolean;
}

/** The ranks of an MPI job, and this one's place among them. */
export interface Mpi extends Communicator {
  /** This rank's number among those on its machine. */
  readonly localRank: number;
  /** This rank's share of its machine's cores, for `init({ threads })`; undefined, meaning all, without a launcher. */
  readonly threads: number | undefined;
}

interface Greeting {
  readonly place: Place;
  readonly random: RandomState;
}

let started: Promise<Mpi> | undefined;

/**
 * Joins the job that `mpiexec` or `srun` has started, and gives every rank the random state of rank 0. Without a
 * launcher it loads nothing, and the process is the only rank. Calling it again returns the same job.
 */
export async function initMpi(options: MpiOptions = {}): Promise<Mpi> {
  const rules = { library: is.optional(is.text), quiet: is.boolean.default(false) };
  const { library, quiet } = checkOptions("initMpi", options, rules);
  started ??= start(library, (advice: string): void => void (quiet || console.warn(`kindling: ${advice}`)));
  return started;
}

async function start(path: string | undefined, advise: (advice: string) => void): Promise<Mpi> {
  const launcher = findLauncher(process.env);
  if (!launcher) {
    if (!isLauncherInstalled(process.env)) advise(`there is no mpiexec, so this process runs alone. ${HOW_TO_INSTALL}`);
    return Object.assign(new MpiCommunicator(null), { localRank: 0, threads: undefined });
  }
  const library = await Library.start(launcher, path);
  const communicator = new MpiCommunicator(library);
  endTogether(library, communicator);
  const greetings = await greet(communicator);
  // A script without `manualSeed` must still split its data alike on every rank.
  setRandomState(greetings[0].random);
  const places = greetings.map(({ place }: Greeting): Place => place);
  const { rank } = communicator;
  if (rank === 0) adviseOnBinding(places, advise);
  return Object.assign(communicator, { localRank: localRankOf(places, rank), threads: threadsOf(places, rank) });
}

async function greet(communicator: Communicator): Promise<Greeting[]> {
  const own: Greeting = { place: ownPlace(), random: getRandomState() };
  const all = await communicator.allGather(new TextEncoder().encode(JSON.stringify(own)));
  return all.map((bytes: Uint8Array): Greeting => JSON.parse(new TextDecoder().decode(bytes)));
}

/** Unless it is told otherwise, Open MPI ties each of one or two ranks to a single core. */
function adviseOnBinding(places: readonly Place[], advise: (advice: string) => void): void {
  const [used, cores] = [threadsOnFirstHost(places), cpus().length];
  if (!process.env.OMPI_COMM_WORLD_SIZE || places[0].cores > 2 || 2 * used > cores) return;
  advise(`the ranks are bound to ${used} of this machine's ${cores} cores. Use all with mpiexec --bind-to none.`);
}
