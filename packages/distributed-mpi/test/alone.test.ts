import { afterEach, expect, test, vi } from "vitest";
import { findLauncher } from "../src/launcher.ts";
import { localRankOf, threadsOf, threadsOnFirstHost } from "../src/placement.ts";

/** A process joins one job only, so each test loads the package afresh. */
async function freshInit() {
  vi.resetModules();
  return (await import("../src/index.ts")).initMpi;
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test("without MPI, the process is the only rank, and is told what to install", async () => {
  vi.stubEnv("PATH", "");
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const initMpi = await freshInit();
  const mpi = await initMpi();
  expect(await initMpi()).toBe(mpi);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("apt install mpich")]]);
  expect({ ...mpi }).toEqual({ rank: 0, worldSize: 1, localRank: 0, threads: undefined });
  const data = Float32Array.of(1, 2);
  await mpi.allReduce(data, "sum");
  expect(await mpi.allGather(data)).toEqual([Float32Array.of(1, 2)]);
  await expect(mpi.broadcast(data, 1)).rejects.toThrow("from 0 to 0, not 1");
  await expect(mpi.allReduce(data, "mean" as never)).rejects.toThrow('not "mean"');
  await expect(mpi.allGather([1] as never)).rejects.toThrow("Float32Array");
  await expect(initMpi({ path: "x" } as never)).rejects.toThrow('unknown option "path"');
});

test("under a launcher whose library is missing, it says what to install", async () => {
  vi.stubEnv("PMI_SIZE", "2");
  const initMpi = await freshInit();
  await expect(initMpi({ library: "./no-such-libmpi.so" })).rejects.toThrow(/apt install mpich.*no-such-libmpi/s);
});

test("the launcher decides the library", () => {
  const firstFor = (env: NodeJS.ProcessEnv) => findLauncher(env)?.libraries[0];
  expect(firstFor({ OMPI_COMM_WORLD_SIZE: "2", PMIX_RANK: "0" })).toBe("libmpi.so.40");
  expect(firstFor({ PMI_SIZE: "2", SLURM_STEP_NUM_TASKS: "2" })).toBe("libmpich.so.12");
  expect(findLauncher({ PMIX_RANK: "0", SLURM_STEP_NUM_TASKS: "8" })?.worldSize).toBe(8);
  expect(() => findLauncher({ PMI_SIZE: "2", PMI_FD: "999" })).toThrow("Launch node itself");
  expect(firstFor({ SLURM_NTASKS: "8" })).toBeUndefined();
  expect(() => findLauncher({ SLURM_STEP_NUM_TASKS: "8" })).toThrow("--mpi=pmix");
});

test("ranks share the cores that they are allowed, on each machine", () => {
  const places = [
    ...Array(3).fill({ host: "a", allowed: "0-7", cores: 8 }),
    { host: "b", allowed: "0-7", cores: 8 },
    { host: "a", allowed: "8-11", cores: 4 },
    ...Array(2).fill({ host: "c", allowed: "0", cores: 1 }),
  ];
  expect(places.map((_, rank) => threadsOf(places, rank))).toEqual([2, 2, 2, 8, 4, 1, 1]);
  expect(places.map((_, rank) => localRankOf(places, rank))).toEqual([0, 1, 2, 0, 3, 0, 1]);
  expect(threadsOnFirstHost(places)).toBe(10);
});
