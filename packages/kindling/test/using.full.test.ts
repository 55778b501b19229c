import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { canTestOn } from "@kindling/adapters";
import { openPage } from "@kindling/adapters/browser";
import { expect, onTestFinished, test } from "vitest";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** A well-known symbol cannot be deleted, so this replaces `Symbol` by a copy without it. */
const AS_IN_SAFARI = `{
  const { dispose, asyncDispose, ...rest } = Object.getOwnPropertyDescriptors(Symbol);
  globalThis.Symbol = Object.defineProperties(Symbol.bind(), rest);
}`;

function fromTypeScript(path: string) {
  const folder = mkdtempSync(join(tmpdir(), "kindling-using-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const options = ["--ignoreConfig", "--noCheck", "--target", "es2022", "--module", "es2022", "--outDir", folder];
  execFileSync(here("../../../node_modules/.bin/tsc"), [...options, path]);
  return readFileSync(join(folder, "block.js"), "utf8");
}

test.runIf(canTestOn("swiftshader"))("transpiled `using` works in a page that has no Symbol.dispose", async () => {
  const bundler = { target: "safari17", minify: true, banner: { js: AS_IN_SAFARI } };
  const { call, close } = await openPage(new URL("using/page.ts", import.meta.url), { bundler });
  onTestFinished(close);
  expect.soft(await call("disposals").catch(String)).toEqual([1, 1, 1]);
  expect(await call("disposals", fromTypeScript(here("using/block.ts")))).toEqual([1, 1, 1]);
});
