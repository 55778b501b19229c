import { canTestOn } from "@kindling/adapters";
import { openPage } from "@kindling/adapters/browser";
import { expect, onTestFinished, test } from "vitest";

test.runIf(canTestOn("swiftshader"))("Chromium's private file system keeps whole files", async () => {
  const { call, close } = await openPage(new URL("./page.ts", import.meta.url));
  onTestFinished(close);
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
});

test.runIf(canTestOn("swiftshader"))("a folder has one maker, and one owner among tabs", async () => {
  const first = await openPage(new URL("./page.ts", import.meta.url));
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
