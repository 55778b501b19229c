import { canTestOn } from "@kindling/adapters";
import { openPage, type Page } from "@kindling/adapters/browser";
import { openGolden } from "@kindling/conformance/golden";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const golden = openGolden();
const globals = {
  listGolden: golden.list,
  readGolden: async (path: string) => Buffer.from(await golden.read(path)).toString("base64"),
};

/** Between them, these reach every kind of kernel, forward and backward. */
const OPS =
  /^(tanh|gelu|pow|cumsum|sort|scatterAdd)\/[^/]*$|^(conv1d|maxPool2d|matmul|crossEntropy|layerNorm)\/f(2x4x11,f2x4x3,f2|2x2x6x7,2|3x5,f5x4|6x5,i6\/reduction=mean|4x7,\[7\],f7,f7)$/;
/** A topic, a mode, the cases to run, and the fewest that must match. */
const FEW = [
  ["ops", "eager", OPS.source, 11],
  ["ops", "compiled", OPS.source, 11],
  ["optimizers", "compiled", "^(SGD|Adam)/default$", 2],
  ["models", "compiled", "^mlp$", 1],
] as const;
const MANY = [
  ["ops", "eager", "", 853],
  ["modules", "compiled", "", 30],
  ["models", "compiled", "", 3],
] as const;

describe.runIf(canTestOn("swiftshader")).each([
  { title: "WebGPU", options: { device: "webgpu" }, isolated: false, info: {}, cases: FEW },
  { title: "two CPU threads", options: { threads: 2 }, isolated: true, info: { threads: 2 }, cases: MANY },
  { title: "the CPU of a page that is not isolated", options: {}, isolated: false, info: { threads: 1 }, cases: FEW },
])("headless Chromium, on $title", ({ options, isolated, info, cases }) => {
  let page: Page;
  let started: unknown;
  beforeAll(async () => {
    page = await openPage(new URL("browser-page.ts", import.meta.url), { isolated, globals });
    started = await page.call("start", options);
  });
  afterAll(() => page?.close());

  test("init takes the software adapter only when asked by name", () => {
    const reason = expect.stringContaining(options.device ? "asked for" : "runs in software");
    expect(started).toMatchObject({ device: options.device ?? "cpu", info, reason });
  });

  test.each(cases)("%s, %s", async (topic, mode, pattern, fewest) => {
    const { passed, failures } = await page.call("runCases", topic, mode, pattern);
    expect(failures).toEqual([]);
    expect(passed).toBeGreaterThanOrEqual(fewest);
  });
});
