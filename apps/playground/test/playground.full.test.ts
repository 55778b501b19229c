import { readFileSync } from "node:fs";
import { canTestOn } from "@kindling/adapters";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { button, draw, expectToFit, numberIn, servePlayground, trainPast, until } from "./support.ts";

describe.runIf(canTestOn("swiftshader"))("the production build", () => {
  let site: Awaited<ReturnType<typeof servePlayground>>;
  beforeAll(async () => {
    site = await servePlayground();
  });
  afterAll(() => site?.close());

  describe.each([true, false])("with isolation %s", (isIsolated) => {
    let visit: Awaited<ReturnType<typeof site.visit>>;
    let page: Page;
    beforeAll(async () => {
      visit = await site.visit(isIsolated);
      page = visit.page;
    });
    afterAll(() => page.close());

    test("it says which device it uses and why, and has downloaded no digits yet", async () => {
      await until(page, "#device-name", "Running on the CPU");
      expect(await page.evaluate(() => crossOriginIsolated)).toBe(isIsolated);
      expect(await page.innerText("#device-reason")).toBe("because there is no usable GPU");
      const threads = await page.textContent("dt:text-is('threads') + dd");
      expect(threads).toMatch(isIsolated ? /^on$/ : /^off: .*isolat/);
      expect(visit.requests.filter((url) => url.includes("mnist/"))).toEqual([]);
    });

    test("training lowers the loss, pauses, resumes and survives a reload", async () => {
      const paused = await trainPast(page, 35);
      expect(visit.requests.filter((url) => url.includes("mnist/"))).toHaveLength(4);
      const earlyLoss = await numberIn(page, "#loss");
      await page.waitForTimeout(500);
      expect(await numberIn(page, "#step-count")).toBe(paused);

      const saved = await trainPast(page, paused + 34);
      const shown = () =>
        Promise.all(["#step-count", "#loss", "#accuracy", "#confusion"].map((id) => page.innerText(id)));
      const before = await shown();
      await page.reload();
      await until(page, "#status", "Paused");
      expect(await shown()).toEqual(before);

      await trainPast(page, saved + 68);
      expect(await numberIn(page, "#loss")).toBeLessThan(Math.min(earlyLoss, 0.5));
      const count = async (cells: string) =>
        (await page.locator(cells).allInnerTexts()).reduce((sum, n) => sum + +n, 0);
      expect(await count("#confusion td")).toBe(1000);
      expect((await count("#confusion .right")) / 10).toBeCloseTo(await numberIn(page, "#accuracy"));
      await expectToFit(page);
    });

    test("the restored weights read a digit drawn by mouse, and one drawn by keyboard", async () => {
      await page.reload();
      await until(page, "#toggle:enabled", "Resume");
      const ring = Array.from({ length: 13 }, (_, i) => [
        0.3 + 0.15 * Math.sin(i / 1.9),
        0.4 + 0.25 * Math.cos(i / 1.9),
      ]);
      await draw(page, ring);
      await expect.poll(() => page.innerText("#guess"), { timeout: 30_000 }).toBe("0");

      for (const key of ["Delete", "Space", ...Array(8).fill("ArrowUp"), "Space"]) await page.press("#pad", key);
      await expect.poll(() => page.innerText("#guess"), { timeout: 30_000 }).toBe("1");
    });

    test("the second view shows the plan, and what a change of schedule or fusion did to it", async () => {
      await page.press("#to-step", "Enter");
      await until(page, "#graph", "conv2d");
      const fused = await numberIn(page, "#kernel-count");
      expect([await page.locator("#graph circle").count(), await page.locator("#graph li").count()]).toEqual([
        fused,
        fused,
      ]);
      expect(await numberIn(page, "#peak")).toBeGreaterThan(0);
      await expectToFit(page);
      const peak = await page.innerText("#peak");
      await page.selectOption("#schedule", "breadthFirst");
      await until(page, "#change", "kernels moved");
      const moved = await page.locator("#graph mark", { hasText: "was" }).count();
      expect(await page.innerText("#change")).toContain(`${moved} of the ${fused} kernels moved`);
      expect(await page.innerText("#change")).toContain(`rose from ${peak} to ${await page.innerText("#peak")}`);
      await page.press("#fuse", "Space");
      await until(page, "#change", `${fused} kernels became`);
      expect(await numberIn(page, "#kernel-count")).toBeGreaterThan(fused);
      await expectToFit(page);
    });

    test("the third view runs opperf, and can stop it", async () => {
      await page.press("#to-benchmark", "Enter");
      await button(page, "Run").press("Enter");
      const clickAndRead = (stop: HTMLElement) => {
        stop.click();
        return document.querySelector("#benchmark-status")?.textContent;
      };
      expect(await button(page, "Stop").evaluate(clickAndRead)).toContain("Stopping");
      await until(page, "#benchmark-status", "Stopped");
      await page.selectOption("#size", "small");
      await button(page, "Run").press("Enter");
      await until(page, "#benchmark-status", /Measured \d+ cases/);
      expect(await page.innerText("#results")).toMatch(/conv2d.*GFLOP\/s/s);
      expect(await page.innerText("#results")).not.toMatch(/\s0\.?0* ms/);
      await expectToFit(page);

      const report = await page.context().newPage();
      await report.goto(String(await page.getAttribute("#download", "href")));
      await expectToFit(report);
      await report.close();
    });

    test("starting over deletes the checkpoint, and nothing has gone to the console", async () => {
      await page.press("#to-train", "Enter");
      await trainPast(page, await numberIn(page, "#step-count"));
      page.once("dialog", (dialog) => dialog.accept());
      await button(page, "Start over").click();
      await until(page, "#status", "Ready");
      await page.reload();
      await until(page, "#status", "Ready");
      expect(visit.errors).toEqual([]);
    });
  });

  test("a second tab says that the first owns the run, and takes it up when that closes", async () => {
    const { page: first } = await site.visit(true);
    await until(first, "#status", "Ready");
    const { page: second, errors } = await site.visit(true, "", first);
    await until(second, "#status", "open in another tab");
    const step = await trainPast(first, 10);
    second.on("dialog", (dialog) => dialog.accept());
    for (const id of ["#toggle", "#reset"]) await second.press(id, "Enter");
    expect(await second.innerText("#status")).toContain("open in another tab");
    await first.close();
    await until(second, "#status", "Paused");
    expect(await numberIn(second, "#step-count")).toBe(step);
    expect(await trainPast(second, step)).toBeGreaterThan(step);
    expect(errors).toEqual([]);
    await second.close();
  });

  test("Train tries again after a failed download", async () => {
    const { page } = await site.visit(true);
    await until(page, "#toggle:enabled", "Train");
    await page.context().route("**/train-images.bin", (route) => route.abort(), { times: 1 });
    await page.press("#toggle", "Enter");
    await page.locator("#problem", { hasText: "train-images.bin" }).waitFor();
    await page.press("#toggle", "Enter");
    await expect.poll(() => numberIn(page, "#step-count"), { timeout: 60_000 }).toBeGreaterThan(0);
    expect(await page.innerText("#problem")).toBe("");
    await page.close();
  });

  test("a change of device while it trains drops no step", async () => {
    const { page } = await site.visit(true);
    await until(page, "#toggle:enabled", "Train");
    await page.press("#toggle", "Enter");
    await expect.poll(() => numberIn(page, "#step-count"), { timeout: 60_000 }).toBeGreaterThan(5);
    const step = await numberIn(page, "#step-count");
    await page.getByRole("link", { name: "CPU" }).click();
    await page.waitForURL(/device=cpu/);
    await until(page, "#status", /Paused|Ready/);
    expect(await numberIn(page, "#step-count")).toBeGreaterThanOrEqual(step);
    await page.close();
  });

  test("a run that release 0.1 saved opens with its curves, and trains on", async () => {
    const { page, errors } = await site.visit(true);
    await until(page, "#status", "Ready");
    await page.evaluate(
      async (bytes) => {
        const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle("playground");
        const file = await folder.getFileHandle("last.ckpt", { create: true });
        await new Blob([Uint8Array.from(bytes)]).stream().pipeTo(await file.createWritable());
      },
      [...readFileSync(new URL("./release-0.1.ckpt", import.meta.url))],
    );
    await page.reload();
    await until(page, "#status", "Paused");
    const shown = await Promise.all(["#step-count", "#loss", "#accuracy"].map((id) => page.innerText(id)));
    expect(shown).toEqual(["73", "0.260", "92.4%"]);
    await trainPast(page, 102);
    expect(await numberIn(page, "#loss")).toBeLessThan(Number(shown[1]));
    expect(errors).toEqual([]);
    await page.close();
  });

  test("it takes a few steps on WebGPU, and the CPU takes up their checkpoint", async () => {
    const { page, errors } = await site.visit(true, "?device=webgpu");
    await until(page, "#device-name", "Running on WebGPU");
    const step = await trainPast(page, 2);
    await button(page, "Try a test image").click();
    await until(page, "#guess", /\d/);
    await page.getByRole("link", { name: "CPU" }).click();
    await until(page, "#device-name", "Running on the CPU");
    expect(await trainPast(page, step)).toBeGreaterThan(step);
    expect(errors).toEqual([]);
  });
});
