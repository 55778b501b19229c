// The built packages, packed and then installed with npm outside the repository. One file, so that this is done once.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { Tarballs } from "../src/consumer/tarballs.ts";
import { testInBrowser } from "./suites/browser.ts";
import { testContents } from "./suites/contents.ts";
import { testNativeTier } from "./suites/native.ts";
import { testInNode } from "./suites/node.ts";
import { testSamples } from "./suites/samples.ts";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "kindling-packaging-")));
const tarballs = new Tarballs(folder);
let project: string;
const everything = () => project;

beforeAll(async () => {
  await tarballs.pack();
  project = await tarballs.install("everything");
});
afterAll(() => rmSync(folder, { recursive: true }));

testContents(tarballs);
testInNode(tarballs, everything);
testNativeTier(everything);
testInBrowser(everything);
testSamples(everything);
