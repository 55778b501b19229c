import { cpSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { run } from "../../src/consumer/shell.ts";
import { writeFiles } from "../../src/consumer/tarballs.ts";
import { expectTrained, fixture } from "./programs.ts";

const MAIN = `import { train } from "./train.js"; train().then((result) => console.log(JSON.stringify(result)));`;
const PERMISSION = process.allowedNodeEnvironmentFlags.has("--permission")
  ? "--permission"
  : "--experimental-permission";
const ON = { enabled: true };
const off = (reason: RegExp) => ({ enabled: false, reason: expect.stringMatching(reason) });

/** However Kindling is installed and started, it trains, and either has machine code or says why not. */
export function testNativeTier(everything: () => string) {
  async function nativeAfterTraining(folder: string, args: string[], threads = 2) {
    const result = JSON.parse(await run(folder, "node", "--no-warnings", ...args));
    expectTrained(result, threads);
    return result.info.features.native;
  }
  const doctor = (...flags: string[]) =>
    run(everything(), "node", ...flags, "node_modules/kindling/bin/kindling.js", "doctor");

  describe.runIf(process.arch === "x64" && process.platform === "linux")("machine code", () => {
    beforeAll(() => writeFiles(everything(), { "train.js": fixture("train.js"), "native.js": MAIN }));

    test("is on after npm install", async () => {
      expect(await nativeAfterTraining(everything(), ["native.js"])).toEqual(ON);
      expect(await doctor()).toMatch(/native +on/);
    });

    test.each([
      ["koffi", /koffi is not installed. Run: npm install koffi/],
      ["@koromix", /koffi did not load: .*native/],
    ])("is off without %s", async (name, reason) => {
      const path = join(everything(), "node_modules", name);
      renameSync(path, `${path}-away`);
      onTestFinished(() => renameSync(`${path}-away`, path));
      expect(await nativeAfterTraining(everything(), ["native.js"])).toEqual(off(reason));
      expect(await doctor()).toMatch(new RegExp(`native +off: .*${reason.source}`));
    });

    test("under the permission model, is off until addons are allowed", async () => {
      const flags = [PERMISSION, "--allow-fs-read=*"];
      expect(await nativeAfterTraining(everything(), [...flags, "native.js"], 1)).toEqual(off(/--allow-addons/));
      expect(await doctor(...flags)).toMatch(/native +off: .*--allow-addons.*threads +off: .*--allow-worker/s);
      expect(
        await nativeAfterTraining(everything(), [...flags, "--allow-addons", "--allow-worker", "native.js"]),
      ).toEqual(ON);
    });

    test("under the permission model, needs to read nothing but the project", async () => {
      const flags = [PERMISSION, `--allow-fs-read=${everything()}/`, "--allow-addons", "native.js"];
      expect(await nativeAfterTraining(everything(), flags, 1)).toEqual(ON);
    });

    test.each([
      ["esm", "bundle.mjs"],
      ["cjs", "bundle.cjs"],
    ] as const)("is on in esbuild's %s bundle for Node, wherever koffi is beside it", async (format, outfile) => {
      const options = { bundle: true, minify: true, platform: "node", logLevel: "error" } as const;
      await build({ ...options, format, outfile, absWorkingDir: everything(), entryPoints: ["native.js"] });
      expect(await nativeAfterTraining(everything(), [outfile])).toEqual(ON);

      const elsewhere = mkdtempSync(join(tmpdir(), "kindling-bundle-"));
      onTestFinished(() => rmSync(elsewhere, { recursive: true }));
      cpSync(join(everything(), outfile), join(elsewhere, outfile));
      expect(await nativeAfterTraining(elsewhere, [outfile])).toEqual(off(/koffi is not installed/));
    });
  });
}
