import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchChromium } from "@kindling/adapters/browser";
import type { Page } from "playwright-core";
import { build, preview } from "vite";
import { expect } from "vitest";

export const PHONE = { width: 390, height: 800 };

/** Makes the production build, and serves it twice: with the headers of `vite.config.ts`, and without. */
export async function servePlayground() {
  const outDir = mkdtempSync(join(tmpdir(), "kindling-playground-"));
  const config = {
    root: join(import.meta.dirname, ".."),
    logLevel: "warn",
    build: { outDir, emptyOutDir: true },
  } as const;
  await build(config);
  const address = { host: "127.0.0.1", port: 0 };
  const isolated = await preview({ ...config, preview: address });
  const plain = await preview({ ...config, preview: { ...address, headers: {} } });
  const browser = await launchChromium();
  return {
    /** A new visitor, or a new tab `besides` one. `errors` gathers what the console complains of. */
    async visit(isIsolated: boolean, path = "", besides?: Page) {
      const context = besides?.context() ?? (await browser.newContext({ viewport: { width: 1200, height: 900 } }));
      const page = await context.newPage();
      const [errors, requests]: string[][] = [[], []];
      page.setDefaultTimeout(180_000);
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      page.on("request", (request) => requests.push(request.url()));
      await page.goto(`${(isIsolated ? isolated : plain).resolvedUrls?.local[0]}${path}`);
      return { page, errors, requests };
    },
    async close() {
      await Promise.all([browser.close(), isolated.close(), plain.close()]);
      rmSync(outDir, { recursive: true });
    },
  };
}

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

export async function numberIn(page: Page, selector: string) {
  return Number.parseFloat((await page.innerText(selector)).replaceAll(",", ""));
}

/** At a phone's width, nothing reaches past the screen or scrolls sideways, and no text is scaled down or tiny. */
export async function expectToFit(page: Page) {
  await page.setViewportSize(PHONE);
  const misfits = () =>
    [...document.querySelectorAll("body *")].flatMap((element) => {
      const { right, width } = element.getBoundingClientRect();
      const scale = element instanceof SVGTextElement ? element.getScreenCTM().a : 1;
      const isTiny = element.textContent && scale * Number.parseFloat(getComputedStyle(element).fontSize) < 12;
      return width > 0 && (right > innerWidth || isTiny) ? element.outerHTML.slice(0, 100) : [];
    });
  // Charts shrink a frame later.
  await expect.poll(() => page.evaluate(misfits), { timeout: 10_000 }).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
}

/** Waits for an element's text, and fails at once if the page shows an error instead. */
export async function until(page: Page, selector: string, hasText: string | RegExp) {
  const failure = page.locator(".failure:not(:empty):visible");
  await page.locator(selector, { hasText }).or(failure).first().waitFor();
  if (await failure.count()) throw new Error(await failure.first().innerText());
}

/** Trains and pauses by keyboard, and returns the step at which it stopped. */
export async function trainPast(page: Page, step: number) {
  await until(page, "#toggle:enabled", /Train|Resume/);
  await page.press("#toggle", "Enter");
  while ((await numberIn(page, "#step-count")) <= step) {
    await until(page, "#status", /Training|Loading/);
    await page.waitForTimeout(100);
  }
  await page.keyboard.press("Enter");
  await until(page, "#status", "Paused");
  return numberIn(page, "#step-count");
}

/** Drags the mouse through points of the unit square. */
export async function draw(page: Page, points: number[][]) {
  const pad = page.locator("#pad");
  await pad.scrollIntoViewIfNeeded();
  const { x, y, width, height } = (await pad.boundingBox()) as DOMRect;
  for (const [i, [across, down]] of points.entries()) {
    await page.mouse.move(x + across * width, y + down * height);
    if (i === 0) await page.mouse.down();
  }
  await page.mouse.up();
}
