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
