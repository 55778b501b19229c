import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { encodeSafetensors } from "@kindling/io";
import { expect, onTestFinished, test, vi } from "vitest";
import { type HubOptions, modelFiles, openWeights } from "../src/hub/files.ts";
import { COMMIT, mockHub } from "./mock-hub.ts";

const weights = (name: string, length: number) =>
  encodeSafetensors({ [name]: { dtype: "int32", shape: [length], data: Int32Array.from({ length }, (_, i) => i) } });
const WEIGHTS = weights("w", 50_000);

async function start(more = {}) {
  const home = mkdtempSync(join(tmpdir(), "kindling-hub-"));
  const hub = await mockHub({ "config.json": '{"a": 1}', "model.safetensors": WEIGHTS, ...more });
  const env = {
    HF_HOME: home,
    HF_ENDPOINT: hub.url,
    HF_HUB_CACHE: "",
    HF_HUB_OFFLINE: "",
    HF_TOKEN: "",
    HF_TOKEN_PATH: "",
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  return { ...hub, home, folder: join(home, "hub/models--acme--tiny") };
}

const find = async (file: string, options?: HubOptions, name = "acme/tiny") =>
  (await modelFiles(name, options)).find(file);
const isWhole = async (options?: HubOptions) =>
  readFileSync(`${await find("model.safetensors", options)}`).equals(WEIGHTS);
const cutAt = (count: number) => (response: ServerResponse, bytes: Buffer) =>
  response.write(bytes.subarray(0, count), () => setTimeout(() => response.destroy(), 30));
const flip = (response: ServerResponse, bytes: Buffer) => response.end(bytes.with(5, bytes[5] ^ 1));

test("files go into Python's cache with progress, and are then found without a request", async () => {
  const { folder, log } = await start();
  const onProgress = vi.fn();
  const load = async () => [await find("absent.json"), await find("config.json"), await isWhole({ onProgress })];
  const files = await modelFiles("acme/tiny");
  expect([await files.json("absent.json"), await files.json("config.json")]).toEqual([null, { a: 1 }]);
  const first = await load();
  expect(first).toEqual([null, join(folder, "snapshots", COMMIT, "config.json"), true]);
  expect(onProgress).toHaveBeenLastCalledWith({
    file: "model.safetensors",
    loaded: WEIGHTS.length,
    total: WEIGHTS.length,
  });
  expect(readFileSync(join(folder, "refs/main"), "utf8")).toBe(COMMIT);
  expect(readlinkSync(`${first[1]}`)).toMatch(/^\.\.\/\.\.\/blobs\/[\da-f]{40}$/);
  log.length = 0;
  expect([await load(), log]).toEqual([first, []]);
});

test("offline or out of reach, the cache serves what it has and says what it lacks", async () => {
  const { close, log } = await start();
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  await expect(openWeights(await modelFiles("acme/tiny"))).rejects.toThrow(
    "not in the cache, and HF_HUB_OFFLINE is set",
  );
  expect(log).toEqual([]);
  vi.stubEnv("HF_HUB_OFFLINE", "0");
  await isWhole();
  close();
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const files = await modelFiles("acme/tiny");
  expect([await files.find("config.json"), await isWhole(), warn.mock.calls.length]).toEqual([null, true, 1]);
  expect(files.missing("config.json").message).toMatch(/not in the cache, and cannot reach 127/);
  warn.mockRestore();
});

test("a token reaches the hub alone, and HF_HUB_CACHE, a revision and a renamed model are honoured", async () => {
  const { home, log, cdn } = await start();
  vi.stubEnv("HF_HUB_CACHE", join(home, "other"));
  writeFileSync(join(home, "token"), "stored\n");
  await find("config.json", { revision: "refs/pr/1" }, "acme/old");
  expect(readFileSync(join(home, "other/models--acme--old/refs/refs/pr/1"), "utf8")).toBe(COMMIT);
  vi.stubEnv("HF_TOKEN", "secret");
  await isWhole();
  await find("config.json", { token: "secret" }, cdn);
  const seen = new Set(log.map(({ host, token }) => `${host} ${token}`));
  expect([...seen]).toEqual(["hub Bearer stored", "hub Bearer secret", "cdn undefined"]);
});

test("a broken or aborted download goes on from where it was", async () => {
  const { faults, log } = await start();
  const stop = new AbortController();
  faults.push((response, bytes) => response.write(bytes.subarray(0, 1000)), ...[1, 2, 3, 4, 5].map(() => cutAt(1000)));
  await expect(isWhole({ signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow(/aborted/);
  expect(await isWhole()).toBe(true);
  const ranges = log.filter(({ host }) => host === "cdn").map(({ range }) => range);
  expect(ranges).toEqual([undefined, ...[1, 2, 3, 4, 5, 6].map((n) => `bytes=${n}000-`)]);
});

test("a busy server, or one that ignores a range, still gives the file", async () => {
  const { faults } = await start();
  const whole = (response: ServerResponse) =>
    response.writeHead(200, { "content-length": WEIGHTS.length }).end(WEIGHTS);
  faults.push(cutAt(1000), (response) => response.writeHead(503, { "content-length": 0 }).end(), whole);
  expect([await isWhole(), faults]).toEqual([true, []]);
});

test("damaged contents never enter the cache", async () => {
  const { faults, folder } = await start();
  faults.push(flip, flip, flip, flip);
  await expect(isWhole()).rejects.toThrow("cannot get model.safetensors of acme/tiny: what arrived does not match");
  expect(readdirSync(join(folder, "blobs"))).toEqual([]);
  faults.push(flip);
  expect(await (await modelFiles("acme/tiny")).json("config.json")).toEqual({ a: 1 });
});

test("of several who want a file at once, one fetches it", async () => {
  const { faults, log } = await start();
  faults.push((response, bytes) => setTimeout(() => response.end(bytes), 150));
  expect(await Promise.all([isWhole(), isWhole(), isWhole()])).toEqual([true, true, true]);
  expect(log.filter(({ host }) => host === "cdn").length).toBe(1);
});

test("shards are fetched by their index, and no name leaves the folder", async () => {
  const index = (b: string) => JSON.stringify({ weight_map: { a: "1.safetensors", b } });
  await start({
    "part/x.safetensors.index.json": index("2.safetensors"),
    "part/1.safetensors": weights("a", 1),
    "part/2.safetensors": weights("b", 2),
    "bad.safetensors.index.json": index("../2.safetensors"),
  });
  const files = await modelFiles("acme/tiny");
  const opened = await openWeights(files, "part/x");
  expect([...opened.entries.keys()]).toEqual(["a", "b"]);
  await opened.close();
  await expect(openWeights(files, "bad")).rejects.toThrow("not a safetensors file in its own folder");
  for (const file of ["../x", "/x", "a/../../x", "a\\x", "C:x"])
    await expect(files.find(file)).rejects.toThrow("would leave");
  await expect(modelFiles("acme/tiny", { revision: "../x" })).rejects.toThrow("would leave");
});

test("a wrong name or revision is explained, and a folder comes first", async () => {
  const { home } = await start();
  await expect(find("config.json", {}, "acme/absent")).rejects.toThrow(/401.*private or gated, set HF_TOKEN/);
  await expect(find("config.json", { revision: "v9" })).rejects.toThrow("no such revision");
  await expect(modelFiles("model.zip")).rejects.toThrow("Unpack it");
  await expect(modelFiles("./absent")).rejects.toThrow("./absent is no folder");
  writeFileSync(join(home, "config.json"), '\ufeff{\n  "limit": Infinity,\n  "text": "a NaN"\n}');
  const files = await modelFiles(home);
  expect(await files.json("config.json")).toEqual({ limit: Infinity, text: "a NaN" });
  await expect(openWeights(files)).rejects.toThrow(`${home} has no model.safetensors`);
});
