import type { LibraryHandle } from "koffi";

/** A communicator, a datatype or an operation. */
export type Handle = number | bigint;

/** What `mpi.h` would tell a C compiler. The standard leaves all of it to the implementation. */
export interface Abi {
  readonly handleType: string;
  readonly inPlace: bigint;
  readonly ignoreStatus: bigint | null;
  readonly handles: Readonly<Record<HandleName, Handle>>;
}

export type HandleName = keyof typeof MPICH_HANDLES;

const MPICH_HANDLES = {
  comm_world: 0x44000000,
  uint8_t: 0x4c00013b,
  int32_t: 0x4c000439,
  float: 0x4c00040a,
  double: 0x4c00080b,
  op_max: 0x58000001,
  op_min: 0x58000002,
  op_sum: 0x58000003,
};

/** MPICH's handles are fixed integers, and Open MPI's are the addresses of its globals. */
export function abiOf(library: LibraryHandle): Abi {
  if (!hasSymbol(library, "ompi_mpi_comm_world")) {
    return { handleType: "int", inPlace: BigInt.asUintN(64, -1n), ignoreStatus: 1n, handles: MPICH_HANDLES };
  }
  const addresses = Object.keys(MPICH_HANDLES).map((name: string): [string, Handle] => [
    name,
    library.symbol(`ompi_mpi_${name}`),
  ]);
  const handles = Object.fromEntries(addresses) as Abi["handles"];
  return { handleType: "void *", inPlace: 1n, ignoreStatus: null, handles };
}

function hasSymbol(library: LibraryHandle, name: string): boolean {
  try {
    return Boolean(library.symbol(name));
  } catch {
    return false;
  }
}
