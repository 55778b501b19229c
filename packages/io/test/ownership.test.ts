import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { storage } from "../src/storage/node.ts";
import { scratchFolder } from "./helpers.ts";

const together = <R>(work: () => Promise<R>) => Promise.all(Array.from({ length: 8 }, work));

test("of those who create a folder at once, one makes it", async () => {
  const folder = join(scratchFolder(), "logs/version_0");
  expect((await together(() => storage.createFolder(folder))).filter(Boolean)).toEqual([true]);
  expect(await storage.createFolder(folder)).toBe(false);
});

test("a folder has one owner at a time, by whatever path, and a copy of it has its own", async () => {
  const [folder, link, copy] = ["run", "link", "copy"].map((name) => join(scratchFolder(), name));
  const locks = (await together(() => storage.lock(folder))).filter((lock) => lock !== null);
  expect(locks).toHaveLength(1);
  symlinkSync(folder, link, "junction");
  expect(await storage.lock(link)).toBeNull();
  cpSync(folder, copy, { recursive: true });
  await (await storage.lock(copy)).release();

  await locks[0].release();
  const next = await storage.lock(link);
  await locks[0].release();
  expect(await storage.lock(folder)).toBeNull();
  await next.release();
});

/** A process that locks `folder`, says so, and then runs `rest`. */
async function owner(folder: string, rest: string) {
  const program = `
    const { storage } = await import(${JSON.stringify(new URL("../src/storage/node.ts", import.meta.url))});
    process.stdout.write(String(Boolean(await storage.lock(process.argv[1]))), () => { ${rest} });`;
  const child = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", program, folder]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const ended = once(child, "close");
  const complaint = text(child.stderr);
  const failed = ended.then(() => complaint).then((stderr) => `it ended without a word: ${stderr}`);
  expect(String(await Promise.race([once(child.stdout, "data"), failed]))).toBe("true");
  return { child, ended };
}

test("a process keeps its lock through a long step, and loses it when it is killed", async () => {
  const folder = scratchFolder();
  const { child, ended } = await owner(folder, "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)");
  expect(await storage.lock(folder)).toBeNull();
  child.kill("SIGKILL");
  await ended;
  await (await storage.lock(folder)).release();
  expect(readdirSync(folder)).toEqual([]);
});

test("a lock keeps no process alive", async () => {
  expect(await (await owner(scratchFolder(), "")).ended).toEqual([0, null]);
});
