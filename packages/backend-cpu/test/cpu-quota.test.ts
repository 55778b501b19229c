import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { cpuQuota } from "../src/platform/cpu-quota.ts";

function quotaOf(mounts: string[], groups: string[], limits: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), "kindling-cgroup-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const files = [
    ["proc/self/mountinfo", ["22 1 8:1 / / rw - ext4 /dev/sda1 rw", ...mounts].join("\n")],
    ["proc/self/cgroup", groups.join("\n")],
    ...Object.entries(limits).map(([path, text]) => [`sys/fs/cgroup/${path}`, text]),
  ];
  for (const [path, text] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `${text}\n`);
  }
  return cpuQuota(root);
}

const V2 = "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate";
const v1 = (top: string, names: string) => `31 22 0:27 ${top} /sys/fs/cgroup/${names} ro - cgroup cgroup rw,${names}`;
const v1Limit = (folder: string, quota: number) => ({
  [`${folder}/cpu.cfs_quota_us`]: String(quota),
  [`${folder}/cpu.cfs_period_us`]: "100000",
});

test.each([
  ["400000 100000", 4],
  ["150000 50000", 3],
  ["250000 100000", 2],
  ["10000 100000", 1],
  ["max 100000", Infinity],
  ["", Infinity],
])("a container whose cpu.max is '%s' has %d cores", (limit, cores) => {
  expect(quotaOf([V2], ["0::/"], { "cpu.max": limit })).toBe(cores);
});

test("the tightest limit of a group and its ancestors holds, and no other group's", () => {
  const limits = { "a/cpu.max": "300000 100000", "a/b/cpu.max": "max 100000", "a/b/c/cpu.max": "800000 100000" };
  expect(quotaOf([V2], ["0::/a/b/c"], { ...limits, "a/other/cpu.max": "100000 100000" })).toBe(3);
  expect(quotaOf([V2], ["0::/../outside"], { "cpu.max": "100000 100000" })).toBe(Infinity);
});

test("version 1, on a host that also mounts version 2", () => {
  const mounts = [V2, v1("/", "cpuset"), v1("/", "cpu,cpuacct")];
  const groups = ["5:cpuset:/other", "4:cpu,cpuacct:/job", "0::/job"];
  const others = { ...v1Limit("cpu,cpuacct", -1), ...v1Limit("cpu,cpuacct/other", 100_000) };
  expect(quotaOf(mounts, groups, { ...others, ...v1Limit("cpu,cpuacct/job", 600_000) })).toBe(6);
  expect(quotaOf(mounts, groups, { ...others, ...v1Limit("cpu,cpuacct/job", -1) })).toBe(Infinity);
});

test("version 1, in a container that has its own group mounted as the top", () => {
  const mounts = [v1("/docker/my\\040app", "cpu")];
  const limits = { ...v1Limit("cpu", 500_000), ...v1Limit("cpu/inner", 200_000) };
  expect(quotaOf(mounts, ["3:cpu:/docker/my app"], limits)).toBe(5);
  expect(quotaOf(mounts, ["3:cpu:/docker/my app/inner"], limits)).toBe(2);
  expect(quotaOf(mounts, ["3:cpu:/docker/my apple"], limits)).toBe(Infinity);
});

test("a system without control groups has no quota", () => {
  expect(cpuQuota(join(tmpdir(), "kindling-no-such-root"))).toBe(Infinity);
});

test.each([1, Infinity])("by default a backend has a thread for each core, within a quota of %d", async (quota) => {
  vi.resetModules();
  vi.doMock("../src/platform/cpu-quota.ts", () => ({ cpuQuota: () => quota }));
  onTestFinished(() => vi.doUnmock("../src/platform/cpu-quota.ts"));
  const backend = await (await import("../src/index.ts")).createCpuBackend();
  expect(backend.info.threads).toBe(Math.min(quota, availableParallelism()));
  backend.dispose();
});
