import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build } from "esbuild";
import { type Browser, chromium } from "playwright-core";
import { canTestOn, findChromium } from "./index.ts";
import { canTestIn } from "./runtimes.ts";

export const browsers = ["chromium", "firefox"] as const;
export type BrowserName = (typeof browsers)[number];

export interface PageOptions {
  /** Chromium by default. */
  readonly browser?: BrowserName;
  /** Whether the page is cross-origin isolated, which threads need. True by default. */
  readonly isolated?: boolean;
  /** More options for the bundler. */
  readonly bundler?: BuildOptions;
  /** Functions that the page can call as async globals. Arguments and results are copied. */
  readonly globals?: Readonly<Record<string, (...args: never[]) => unknown>>;
}

/** A module that is loaded in a headless browser. */
export interface Page {
  readonly browserVersion: string;
  /** Calls one of the module's exports. Arguments and results are copied. */
  call<Result>(name: string, ...args: unknown[]): Promise<Result>;
  /** Loads the module again in a tab that shares this one's storage. Its `close` closes only that tab. */
  openTab(): Promise<Page>;
  close(): Promise<void>;
}

/** In a page, the module's exports. */
declare const loaded: Record<string, (...args: unknown[]) => unknown>;

/** What Playwright and Puppeteer have in common. */
interface Driver {
  readonly version: string;
  newPage(): Promise<{
    exposeFunction(name: string, fn: (...args: never[]) => unknown): Promise<unknown>;
    goto(url: string, options: { timeout: number }): Promise<unknown>;
    evaluate(code: string): Promise<unknown>;
    evaluate<Argument>(fn: (argument: Argument) => unknown, argument: Argument): Promise<unknown>;
    close(): Promise<void>;
  }>;
  close(): Promise<void>;
}

const MODULE_PATH = "/page.js";
/** The headers that make a page cross-origin isolated. */
export const ISOLATION = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
};
const FLAGS = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Whether a browser and its adapter are there. If not, this says what is skipped, or throws when `CI` is set. */
export function canOpen(browser: BrowserName): boolean {
  return browser === "firefox" ? canTestIn("firefox") && canTestOn("lavapipe") : canTestOn("swiftshader");
}

/** A headless browser that reaches only this machine, and whose WebGPU adapter is SwiftShader. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium(), args: FLAGS });
}

async function drive(kind: BrowserName): Promise<Driver> {
  if (kind === "firefox") {
    const browser = await (await import("./firefox.ts")).launchFirefox();
    return { version: await browser.version(), newPage: () => browser.newPage(), close: () => browser.close() };
  }
  const browser = await launchChromium();
  const context = await browser.newContext();
  return { version: browser.version(), newPage: () => context.newPage(), close: () => browser.close() };
}

/** Bundles a module, and serves it to a browser with a software WebGPU adapter. */
export async function openPage(
  module: URL,
  { browser: kind = "chromium", isolated = true, bundler, globals = {} }: PageOptions = {},
): Promise<Page> {
  const script = await bundle(module, bundler);
  const browser = await drive(kind);
  const server = createServer((request: IncomingMessage, response: ServerResponse): void => {
    const [type, body] = request.url === MODULE_PATH ? ["text/javascript", script] : ["text/html", "<!doctype html>"];
    response.writeHead(200, { "content-type": type, ...(isolated && ISOLATION) }).end(body);
  });
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  const openTab = async (): Promise<Page> => {
    const page = await browser.newPage();
    for (const [name, fn] of Object.entries(globals)) await page.exposeFunction(name, fn);
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`, { timeout: 120_000 });
    // As text, since test runners rewrite the dynamic imports in a function.
    await page.evaluate(`import("${MODULE_PATH}").then((loaded) => void (globalThis.loaded = loaded))`);
    return {
      browserVersion: browser.version,
      call: <Result>(name: string, ...args: unknown[]): Promise<Result> =>
        page.evaluate((call) => loaded[call.name](...call.args), { name, args }) as Promise<Result>,
      openTab,
      close: (): Promise<void> => page.close(),
    };
  };
  return {
    ...(await openTab()),
    async close(): Promise<void> {
      await browser.close();
      server.close();
    },
  };
}

async function bundle(module: URL, options?: BuildOptions): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(module)],
    bundle: true,
    format: "esm",
    conditions: ["@kindling/source"],
    ...options,
    write: false,
  });
  return outputFiles[0].text;
}
