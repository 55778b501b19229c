import type * as Koffi from "koffi";

/** Puts machine code where it can run. No page is ever writable and executable at once. */
export interface ExecutableMemory {
  /** Returns the code's address. It stays there until `owner` has been collected. */
  place(code: Uint8Array, owner: object): number;
}

/** What a system offers. Each gives 0 or false on failure. */
interface Pages {
  allocate(bytes: number): number;
  copy(address: number, code: Uint8Array, bytes: number): void;
  makeExecutable(address: number, bytes: number): boolean;
  free(address: number, bytes: number): void;
}

/** On Linux, what the process has loaded already. */
export const SYSTEM_LIBRARY = process.platform === "win32" ? "kernel32.dll" : null;

/** One for all backends, since a registry that is collected with its backend calls nothing. */
const finalizers = new FinalizationRegistry<{ pages: Pages; address: number; bytes: number }>(
  ({ pages, address, bytes }) => pages.free(address, bytes),
);

export function executableMemory(koffi: typeof Koffi): ExecutableMemory {
  const pages = process.platform === "win32" ? windowsPages(koffi) : linuxPages(koffi);
  return {
    place(code: Uint8Array, owner: object): number {
      const address = pages.allocate(code.length);
      if (!address) throw new Error(`the system has no memory for ${code.length} bytes of code`);
      finalizers.register(owner, { pages, address, bytes: code.length });
      pages.copy(address, code, code.length);
      if (!pages.makeExecutable(address, code.length)) throw new Error("the system refuses to make memory executable");
      return address;
    },
  };
}

function linuxPages(koffi: typeof Koffi): Pages {
  const [READ, WRITE, EXECUTE, PRIVATE_ANONYMOUS] = [1, 2, 4, 0x22];
  const libc = koffi.load(SYSTEM_LIBRARY);
  const mmap = libc.func("intptr_t mmap(uintptr_t, size_t, int, int, int, int64_t)");
  const mprotect = libc.func("int mprotect(uintptr_t, size_t, int)");
  return {
    allocate: (bytes) => Math.max(0, mmap(0, bytes, READ | WRITE, PRIVATE_ANONYMOUS, -1, 0)),
    copy: libc.func("void memcpy(uintptr_t, const void *, size_t)"),
    makeExecutable: (address, bytes) => mprotect(address, bytes, READ | EXECUTE) === 0,
    free: libc.func("int munmap(uintptr_t, size_t)"),
  };
}

function windowsPages(koffi: typeof Koffi): Pages {
  const [COMMIT_RESERVE, RELEASE, READ_WRITE, READ_EXECUTE, THIS_PROCESS] = [0x3000, 0x8000, 0x04, 0x20, -1];
  const kernel32 = koffi.load(SYSTEM_LIBRARY);
  const allocate = kernel32.func("uintptr_t VirtualAlloc(uintptr_t, size_t, uint32_t, uint32_t)");
  const protect = kernel32.func("int VirtualProtect(uintptr_t, size_t, uint32_t, void *)");
  const flush = kernel32.func("int FlushInstructionCache(intptr_t, uintptr_t, size_t)");
  const free = kernel32.func("int VirtualFree(uintptr_t, size_t, uint32_t)");
  return {
    allocate: (bytes) => allocate(0, bytes, COMMIT_RESERVE, READ_WRITE),
    copy: kernel32.func("void RtlMoveMemory(uintptr_t, const void *, size_t)"),
    makeExecutable: (address, bytes) =>
      protect(address, bytes, READ_EXECUTE, new Uint32Array(1)) !== 0 && flush(THIS_PROCESS, address, bytes) !== 0,
    free: (address) => free(address, 0, RELEASE),
  };
}
