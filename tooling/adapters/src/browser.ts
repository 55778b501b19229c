import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build } from "esbuild";
import { type Browser, chromium } from "playwright-core";
import { findChromium } from "./index.ts";

export interface PageOptions {
  /** Whether the page is cross-origin isolated, which threads need. True by default. */
  readonly isolated?: boolean;
  /** More options for the bundler. */
  readonly bundler?: BuildOptions;
  /** Functions that the page can call as async globals. Arguments and results are copied. */
  readonly globals?: Readonly<Record<string, (...args: never[]) => unknown>>;
}

/** A module that is loaded in headless Chromium. */
export interface Page {
  readonly browserVersion: string;
  /** Calls one of the module's exports. Arguments and results are copied. */
  call<Result>(name: string, ...args: unknown[]): Promise<Result>;
  /** Loads the module again in a tab that shares this one's storage. Its `close` closes only that tab. */
  openTab(): Promise<Page>;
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

/** A headless browser that reaches only this machine, and whose WebGPU adapter is SwiftShader. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium(), args: FLAGS });
}

/** Bundles a module, and serves it to a browser whose WebGPU adapter is SwiftShader. */
export async function openPage(
  module: URL,
  { isolated = true, bundler, globals = {} }: PageOptions = {},
): Promise<Page> {
  const script = await bundle(module, bundler);
  const browser = await launchChromium();
  const server = createServer((request: IncomingMessage, response: ServerResponse): void => {
    const [type, body] = request.url === MODULE_PATH ? ["text/javascript", script] : ["text/html", "<!doctype html>"];
    response.writeHead(200, { "content-type": type, ...(isolated && ISOLATION) }).end(body);
  });
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  const context = await browser.newContext();
  for (const [name, fn] of Object.entries(globals)) await context.exposeFunction(name, fn);
  const openTab = async (): Promise<Page> => {
    const page = await context.newPage();
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    // As text, since test runners rewrite the dynamic imports in a function.
    const exports = await page.evaluateHandle<Record<string, (...args: unknown[]) => never>>(
      `import("${MODULE_PATH}")`,
    );
    return {
      browserVersion: browser.version(),
      call: <Result>(name: string, ...args: unknown[]): Promise<Result> =>
        exports.evaluate((loaded, call) => loaded[call.name](...call.args), { name, args }),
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
