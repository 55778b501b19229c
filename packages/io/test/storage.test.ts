import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { storage } from "../src/storage/node.ts";
import { scratchFolder } from "./helpers.ts";

/** The real file system, with a record of the calls that make a write durable, one of which can be made to fail. */
const disk = vi.hoisted(() => ({ calls: [] as string[], failing: "" }));

vi.mock("node:fs/promises", async (original) => {
  const fs = await original<typeof import("node:fs/promises")>();
  const note = (call: string, path: string) => {
    disk.calls.push(`${call} ${path.endsWith(".tmp") ? "temporary" : basename(path)}`);
    if (call === disk.failing) throw new Error("ENOSPC: no space left on device");
  };
  return {
    ...fs,
    async rename(from: string, to: string) {
      note("rename", to);
      await fs.rename(from, to);
    },
    async open(path: string, flags: string) {
      const file = await fs.open(path, flags);
      const [sync, writeFile] = [file.sync.bind(file), file.writeFile.bind(file)];
      file.sync = () => sync().then(() => note("sync", path));
      file.writeFile = (bytes) => writeFile(bytes).then(() => note("write", path));
      return file;
    },
  };
});

beforeEach(() => {
  Object.assign(disk, { calls: [], failing: "" });
});

test("a file is synced before it gets its name, and every new folder after", async () => {
  const folder = scratchFolder();
  await storage.write(join(folder, "a/b/file"), Uint8Array.of(1, 2));
  const folders = process.platform === "win32" ? [] : ["sync b", "sync a", `sync ${basename(folder)}`];
  expect(disk.calls).toEqual(["write temporary", "sync temporary", "rename file", ...folders]);
  expect(await storage.read(join(folder, "a/b/file"))).toEqual(Uint8Array.of(1, 2));
});

test.each(["write", "sync", "rename"])("a failed %s leaves the old file and nothing else", async (call) => {
  const folder = scratchFolder();
  const path = join(folder, "file");
  await storage.write(path, Uint8Array.of(1));
  disk.failing = call;
  await expect(storage.write(path, Uint8Array.of(2, 3))).rejects.toThrow(`cannot write ${path}: ENOSPC`);
  expect(await storage.read(path)).toEqual(Uint8Array.of(1));
  expect(readdirSync(folder)).toEqual(["file"]);
});

test("readers and rival writers see only whole files", async () => {
  const path = join(scratchFolder(), "file");
  const version = (n: number) => new Uint8Array(n * 100_000).fill(n);
  await storage.write(path, version(1));
  let isWriting = true;
  const writes = Promise.all([2, 3, 4, 5].map((n) => storage.write(path, version(n)))).finally(() => {
    isWriting = false;
  });
  while (isWriting) {
    const bytes = await storage.read(path);
    expect(Buffer.compare(bytes, version(bytes[0]))).toBe(0);
  }
  await writes;
});

test("what a killed writer left is hidden, and removed once it is old", async () => {
  const folder = scratchFolder();
  const [old, recent] = ["0", "1"].map((digit) => `.kindling-${digit.repeat(36)}.tmp`);
  for (const name of [old, recent, "step=10", "step=9"]) writeFileSync(join(folder, name), "x");
  for (const name of [old, "step=10", "step=9"]) utimesSync(join(folder, name), 1, 1);
  await storage.write(join(folder, "last"), Uint8Array.of(1));
  expect((await storage.list(folder)).map(({ name }) => name)).toEqual(["step=9", "step=10", "last"]);
  expect(readdirSync(folder).filter((name) => name.endsWith(".tmp"))).toEqual([recent]);
});

test("the start of a file can be read alone", async () => {
  const path = join(scratchFolder(), "file");
  await storage.write(path, Uint8Array.of(1, 2, 3));
  expect([...(await storage.readStart(path, 2))]).toEqual([1, 2]);
  expect([...(await storage.readStart(path, 9))]).toEqual([1, 2, 3]);
});

test("only reading minds that something is missing", async () => {
  const missing = join(scratchFolder(), "missing");
  expect(await storage.list(missing)).toEqual([]);
  await storage.remove(missing);
  await expect(storage.read(missing)).rejects.toThrow(`cannot read ${missing}`);
});
