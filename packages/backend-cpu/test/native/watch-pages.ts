// A program for processes.full.test.ts. V8 has writable code of its own, so this looks only at the pages that Kindling maps.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout } from "node:timers/promises";
import { createCpuBackend } from "../../src/index.ts";
import { MAX_CACHED_KERNELS } from "../../src/runtime/kernel-cache.ts";
import { prepareFill } from "./fill.ts";

function mappings(): (address: number) => string | undefined {
  const lines = [...readFileSync("/proc/self/maps", "utf8").matchAll(/^(\w+)-(\w+) (\S+)/gm)];
  return (address) =>
    lines.find(([, start, end]) => Number(`0x${start}`) <= address && address < Number(`0x${end}`))?.[3];
}

const pages: number[] = [];
const permissions = new Set<string | undefined>();
const koffi = createRequire(import.meta.url)("koffi");
const { load } = koffi;
koffi.load = (name) => {
  const library = load(name);
  const func = (signature: string) => {
    const call = library.func(signature);
    return (...args) => {
      const result = call(...args);
      const maps = signature.includes(" mmap(");
      if (maps) pages.push(result);
      if (pages.length < 20 && !signature.includes("munmap")) permissions.add(mappings()(maps ? result : args[0]));
      return result;
    };
  };
  return { func };
};

async function leftOf(addresses: number[]): Promise<number> {
  for (let attempt = 0; ; attempt++) {
    gc();
    await setTimeout(10);
    const permissionsAt = mappings();
    const left = addresses.filter((address) => permissionsAt(address) === "r-xp").length;
    if (left === 0 || attempt === 30) return left;
  }
}

async function useBackend() {
  const backend = await createCpuBackend({ threads: 1 });
  const live = prepareFill(backend, -1, 1000);
  const start = pages.length;
  for (let value = 0; value < MAX_CACHED_KERNELS + 10; value++) prepareFill(backend, value, 1000);
  if (pages.length !== start + MAX_CACHED_KERNELS + 10) throw new Error("not every kernel got a page");
  const result = { forgottenKernelsLeft: await leftOf(pages.slice(start, start + 10)), liveKernelRuns: live() };
  backend.dispose();
  return result;
}

const result = await useBackend();
console.log(JSON.stringify({ permissions: [...permissions], ...result, disposedPagesLeft: await leftOf(pages) }));
