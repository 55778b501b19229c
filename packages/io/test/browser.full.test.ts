import { readFileSync } from "node:fs";
import { canOpen, openPage } from "@kindling/adapters/browser";
import { expect, onTestFinished, test } from "vitest";

const PAGE = new URL("./page.ts", import.meta.url);

for (const [title, browser] of [
  ["Chromium", "chromium"],
  ["Chromium without createWritable", "chromium"],
  ["Firefox", "firefox"],
] as const) {
  test.runIf(canOpen(browser))(`the private file system keeps whole files, in ${title}`, async () => {
    const { call, close } = await openPage(PAGE, { browser });
    onTestFinished(close);
    if (title.includes("without")) await call("dropCreateWritable");
    expect(await call("list", "runs/a")).toEqual([]);
    await call("save", "./runs/a/first", [1, 2, 3]);
    await call("save", "runs/a/first", [4]);
    await call("save", "runs/a/second", [5]);
    for (const name of ["first", "new"]) {
      await expect(call("saveAndFail", `runs/a/${name}`)).rejects.toThrow(`cannot write runs/a/${name}: out of space`);
    }
    expect(await call("load", "runs/a/first")).toEqual([4]);
    expect(await call("list", "runs/a")).toEqual(["first", "second"]);
    await call("remove", "runs/a/first");
    await call("remove", "runs/a/first");
    await expect(call("load", "runs/a/first")).rejects.toThrow("cannot read runs/a/first");

    expect([await call("saveInPieces", "logs", "text"), await call("readText", "logs/text")]).toEqual([
      "abcdef",
      "cdefab",
    ]);
    for (const name of ["text", "new", "new"]) await call("append", `logs/${name}`, "+");
    expect([await call("readText", "logs/text"), await call("readText", "logs/new")]).toEqual(["cdefab+", "++"]);
    await expect(call("saveAndFail", "logs/text")).rejects.toThrow("out of space");
    expect(await call("namesIn", "logs")).toEqual(["new", "text"]);
  });
}

test.runIf(canOpen("chromium"))("without createWritable, a tab that closes while it saves loses nothing", async () => {
  const { call, openTab, close } = await openPage(PAGE);
  onTestFinished(close);
  await call("save", "run/weights", [1, 2, 3]);
  const doomed = await openTab();
  for (const each of [call, doomed.call]) await each("dropCreateWritable");
  await doomed.call("saveAndHang", "run/weights");
  expect(await call("list", "run")).toEqual(["weights"]);
  await doomed.close();
  expect([await call("load", "run/weights"), await call("namesIn", "run")]).toMatchObject([[1, 2, 3], { length: 2 }]);
  await expect
    .poll(() => call("save", "run/weights", [4]).then(() => call("namesIn", "run")), { timeout: 30_000 })
    .toEqual(["weights"]);

  await call("forbidWorkers");
  await expect(call("save", "run/weights", [5])).rejects.toThrow(/cannot write run\/weights: .*worker-src blob:/);
  expect([await call("load", "run/weights"), await call("namesIn", "run")]).toEqual([[4], ["weights"]]);
});

test.runIf(canOpen("chromium"))("a folder has one maker, and one owner among tabs", async () => {
  const first = await openPage(PAGE);
  onTestFinished(first.close);
  const second = await first.openTab();
  const made = await Promise.all([first, second].map((tab) => tab.call<boolean[]>("createTogether", "runs/b")));
  expect(made.flat().filter(Boolean)).toEqual([true]);

  expect(await first.call("lock", "runs/b")).toBe(true);
  expect([await first.call("lock", "runs/b"), await second.call("lock", "./runs/b/")]).toEqual([false, false]);
  await first.call("release");
  expect([await second.call("lock", "runs/b"), await first.call("lock", "runs/b")]).toEqual([true, false]);
  await second.close();
  await expect.poll(() => first.call("lock", "runs/b")).toBe(true);

  expect(await first.call("prepareWhileWriting", "swaps")).toEqual([["live"], 3]);
  await expect(first.call("prepareFolder", "swaps/live/run")).rejects.toThrow("cannot write to swaps/live/run");
});

test.runIf(canOpen("chromium"))("a page reads PyTorch's files", async () => {
  const { call, close } = await openPage(PAGE);
  onTestFinished(close);
  for (const name of ["views.pt", "views-legacy.pt"]) {
    const bytes = readFileSync(`${import.meta.dirname}/torch/${name}`);
    expect(await call("steppedIn", [...bytes])).toEqual([
      [9, 11],
      [21, 23],
    ]);
  }
});
