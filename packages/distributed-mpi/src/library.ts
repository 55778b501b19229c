import type { Exchangeable } from "@kindling/tensor";
import type { LibraryHandle } from "koffi";
import { type Abi, abiOf, type Handle, type HandleName } from "./abi.ts";
import { HOW_TO_INSTALL, type Launcher } from "./launcher.ts";

/** The parameters of the functions that are called. All return an error code. */
const SIGNATURES = {
  MPI_Init_thread: "void *, void *, int, void *",
  MPI_Finalize: "",
  MPI_Abort: "handle, int",
  MPI_Comm_rank: "handle, void *",
  MPI_Comm_size: "handle, void *",
  MPI_Allreduce: "void *, void *, int, handle, handle, handle",
  MPI_Allgatherv: "void *, int, handle, void *, void *, void *, handle, handle",
  MPI_Bcast: "void *, int, handle, int, handle",
  MPI_Iallgather: "void *, int, handle, void *, int, handle, handle, void *",
  MPI_Test: "void *, void *, void *",
};

/**
 * Both libraries would take over the fault signals, through which V8 checks WebAssembly's memory accesses. UCX, under
 * them, would also patch `munmap` and its kin while V8's threads are calling them.
 */
const SAFE_BESIDE_V8 = { UCX_ERROR_SIGNALS: "", UCX_MEM_EVENTS: "no", OMPI_MCA_opal_signal: "" };

/** The process has other threads, but only this one calls MPI. */
const THREAD_FUNNELED = 1;

/** koffi unloads a library when its handle is collected, and the library's threads would go on running. */
const loaded: LibraryHandle[] = [];

type Argument = Handle | Exchangeable | null;
type Name = keyof typeof SIGNATURES;

/** An MPI library that is loaded and initialised. */
export class Library {
  readonly abi: Abi;
  readonly world: Handle;
  readonly rank: number;
  readonly worldSize: number;
  readonly #functions = new Map<string, (...args: Argument[]) => number>();

  private constructor(library: LibraryHandle) {
    loaded.push(library);
    this.abi = abiOf(library);
    this.world = this.abi.handles.comm_world;
    for (const [name, parameters] of Object.entries(SIGNATURES)) {
      this.#functions.set(name, library.func(`int ${name}(${parameters.replaceAll("handle", this.abi.handleType)})`));
    }
    this.call("MPI_Init_thread", null, null, THREAD_FUNNELED, new Int32Array(1));
    const [rank, size] = [new Int32Array(1), new Int32Array(1)];
    this.call("MPI_Comm_rank", this.world, rank);
    this.call("MPI_Comm_size", this.world, size);
    [this.rank, this.worldSize] = [rank[0], size[0]];
  }

  /** Starts the library at `path`, or else the first of the launcher's that is installed. */
  static async start(launcher: Launcher, path: string | undefined): Promise<Library> {
    const { load } = await import("koffi");
    for (const [name, value] of Object.entries(SAFE_BESIDE_V8)) process.env[name] ??= value;
    const failures: string[] = [];
    for (const name of path === undefined ? launcher.libraries : [path]) {
      let handle: LibraryHandle;
      try {
        // Open MPI's plug-ins look for its symbols among the global ones.
        handle = load(name, { global: true });
      } catch (error) {
        failures.push(`\n  ${name}: ${(error as Error).message}`);
        continue;
      }
      return new Library(handle).#startedBy(launcher, name);
    }
    throw new Error(
      `initMpi: found no MPI library for ${launcher.name}. ${HOW_TO_INSTALL} If it is installed elsewhere, add its ` +
        `folder to LD_LIBRARY_PATH, or pass { library }.${failures.join("")}`,
    );
  }

  call(name: Name, ...args: Argument[]): void {
    const code = this.#functions.get(name)?.(...args);
    if (code !== 0) throw new Error(`${name} failed with code ${code}`);
  }

  handle(name: HandleName): Handle {
    return this.abi.handles[name];
  }

  /** Under another implementation's launcher, each rank takes itself for the whole job. */
  #startedBy({ name, worldSize }: Launcher, file: string): this {
    if (worldSize === null || worldSize === this.worldSize) return this;
    throw new Error(
      `initMpi: ${name} started ${worldSize} ranks, but ${file} sees ${this.worldSize}. ` +
        "The launcher and the library must come from the same MPI.",
    );
  }
}
