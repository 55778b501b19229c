import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { adapterVariables, canTestOn } from "@kindling/adapters";
import { canOpen, openPage } from "@kindling/adapters/browser";
import { COMMANDS, canTestIn } from "@kindling/adapters/runtimes";
import { expect, onTestFinished, test } from "vitest";
import * as inNode from "./support/page.ts";
import { scratch } from "./support/scratch.ts";

type Trained = Awaited<ReturnType<typeof inNode.train>>;

await inNode.start("cpu");

/** A run that pauses twice ends exactly as one that never does, and near to one in Node. */
async function expectToResume(train: (root: string, pauses: boolean) => Promise<Trained>) {
  for (let pause = 0; pause < 2; pause++) {
    expect(await train("paused", true)).toEqual({ end: expect.stringMatching(/^AbortError/) });
  }
  const whole = await train("whole", false);
  expect([whole.end, whole.csv]).toEqual(["finished", expect.stringContaining("loss_step")]);
  expect(await train("paused", false)).toEqual(whole);
  const { weights } = await inNode.train(scratch(), false);
  for (const name of ["net.0.weight", "net.4.weight"]) {
    expect(whole.weights[name]).toEqual(weights[name].map((value: number) => expect.closeTo(value, 3)));
  }
}

const OLD_SAFARI = "delete FileSystemFileHandle.prototype.createWritable;";

for (const [title, browser, device, js] of [
  ["Chromium", "chromium", "cpu", ""],
  ["Chromium without createWritable", "chromium", "cpu", OLD_SAFARI],
  ["Firefox", "firefox", "cpu", ""],
  ["Firefox", "firefox", "webgpu", ""],
] as const) {
  test.runIf(canOpen(browser))(`in a minified page in ${title}, a run on ${device} pauses and resumes`, async () => {
    const bundler = { minify: true, banner: { js } };
    const { call, close } = await openPage(new URL("support/page.ts", import.meta.url), { browser, bundler });
    onTestFinished(close);
    expect(await call("start", device)).toEqual({ device, threads: device === "cpu" ? 2 : undefined });
    await expectToResume((root, pauses) => call("train", root, pauses));
  });
}

test.runIf(canTestIn("deno") && canTestOn("lavapipe"))("in Deno, a run on webgpu pauses and resumes", async () => {
  const [command, ...args] = [...COMMANDS.deno, fileURLToPath(new URL("support/call-page.ts", import.meta.url))];
  const [folder, env] = [scratch(), { ...process.env, ...adapterVariables("lavapipe") }];
  await expectToResume(async (root, pauses) => {
    const call = JSON.stringify(["webgpu", `${folder}/${root}`, pauses]);
    const { started, trained } = JSON.parse(
      execFileSync(command, [...args, call], { env, encoding: "utf8", stdio: "pipe", timeout: 300_000 }),
    );
    expect(started.device).toBe("webgpu");
    return trained;
  });
});
