import { readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { storage } from "../src/storage/node.ts";
import { scratchFolder } from "./helpers.ts";

/** The real file system, with a record of the calls that make a write durable, one of which can be made to fail. */
const disk = vi.hoisted(() => ({
  calls: [] as string[],
  failing: "",
  before: async (_call: string, _path: string) => {},
}));

vi.mock("node:fs/promises", async (original) => {
  const fs = await original<typeof import("node:fs/promises")>();
  const note = (call: string, path: string) => {
    disk.calls.push(`${call} ${path.endsWith(".tmp") ? "temporary" : basename(path)}`);
    if (call === disk.failing) throw new Error("ENOSPC: no space left on device");
  };
  return {
    ...fs,
    async rename(from: string, to: string) {
      await disk.before("rename", from);
      note("rename", to);
      await fs.rename(from, to);
    },
    async open(path: string, flags: string) {
      const file = await fs.open(path, flags);
      const [sync, write] = [file.sync.bind(file), file.write.bind(file)];
      file.sync = () =>
        disk
          .before("sync", path)
          .then(sync)
          .then(() => note("sync", path));
      file.write = (...args) => write(...args).finally(() => note("write", path));
      return file;
    },
  };
});

beforeEach(() => {
  Object.assign(disk, { calls: [], failing: "", before: async () => {} });
});

test("a file is synced before it gets its name, and so is every folder that gains a name", async () => {
  const folder = scratchFolder();
  await storage.write(join(folder, "a/b/file"), Uint8Array.of(1, 2));
  const syncs = (...names: string[]) => (process.platform === "win32" ? [] : names.map((name) => `sync ${name}`));
  expect(disk.calls).toEqual([
    ...syncs("a", basename(folder)),
    "write temporary",
    "sync temporary",
    "rename file",
    ...syncs("b"),
  ]);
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

const refusal = (code: string) => Object.assign(new Error(`${code}: refused`), { code });

test.each(["EPERM", "EBUSY"])("a rename that fails with %s for a moment is tried again", async (code) => {
  const path = join(scratchFolder(), "file");
  let refusals = 3;
  disk.before = async (call) => {
    if (call === "rename" && refusals-- > 0) throw refusal(code);
  };
  await storage.write(path, Uint8Array.of(1));
  expect([await storage.read(path), refusals]).toEqual([Uint8Array.of(1), -1]);
});

test("a folder that refuses to sync fails no write, but a failing disk does", async () => {
  const path = join(scratchFolder(), "new/file");
  const failWith = (code: string) => async (call: string, path: string) => {
    if (call === "sync" && !path.endsWith(".tmp")) throw refusal(code);
  };
  disk.before = failWith("EINVAL");
  await storage.write(path, Uint8Array.of(1));
  expect(await storage.read(path)).toEqual(Uint8Array.of(1));
  disk.before = failWith("EIO");
  await expect(storage.write(path, Uint8Array.of(2))).rejects.toThrow("EIO");
});

test("preparing a folder clears a killed writer's file, and leaves a live writer's", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, `.kindling-${"0".repeat(36)}.tmp`), "x");
  disk.before = async (call, path) => {
    if (call !== "rename") return;
    await storage.prepareFolder(folder);
    expect(readdirSync(folder)).toEqual([basename(path)]);
  };
  await storage.write(join(folder, "file"), Uint8Array.of(1));
  expect(readdirSync(folder)).toEqual(["file"]);
});

test("a write whose temporary file another machine cleared away still ends well", async () => {
  const path = join(scratchFolder(), "file");
  let clearings = 1;
  disk.before = async (call, temporary) => {
    if (call === "rename" && clearings-- > 0) rmSync(temporary);
  };
  await storage.write(path, Uint8Array.of(1));
  expect(await storage.read(path)).toEqual(Uint8Array.of(1));
});

test("a folder that cannot be written is found by preparing it", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "file"), "");
  await expect(storage.prepareFolder(join(folder, "file/run"))).rejects.toThrow(/cannot write to .*run: ENOTDIR/);
  disk.failing = "write";
  await expect(storage.prepareFolder(folder)).rejects.toThrow(`cannot write to ${folder}: ENOSPC`);
  expect(readdirSync(folder)).toEqual(["file"]);
});
