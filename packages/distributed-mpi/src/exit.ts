import { inspect } from "node:util";
import { type MpiCommunicator, sleep } from "./communicator.ts";
import type { Library } from "./library.ts";

/** The launcher drops the output that it has not passed on when the job is aborted. */
const OUTPUT_DELAY_MS = 200;

/** When the process ends well, it waits for the other ranks. When it fails, it says why and ends them all. */
export function endTogether(library: Library, communicator: MpiCommunicator): void {
  let cause = "";
  const abort = (code: number): void => {
    process.stderr.write(`kindling: rank ${library.rank} ends the job with code ${code}${cause}\n`);
    sleep(OUTPUT_DELAY_MS);
    library.call("MPI_Abort", library.world, code);
  };
  // Node prints an uncaught error only after the exit event, from which an abort never returns.
  process.on("uncaughtExceptionMonitor", (error: Error): void => {
    cause = `: ${inspect(error)}`;
  });
  process.on("exit", (code: number): void => {
    try {
      if (code === 0) communicator.finalize();
      else abort(code);
    } catch (error) {
      cause = `: ${(error as Error).message}`;
      abort(1);
    }
  });
}
