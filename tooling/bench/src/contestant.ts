import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { extname } from "node:path";
import type { Reply, Request } from "./protocol.ts";

/** Somewhere for one library to run, so that no other's threads, globals, garbage or crash touches it. */
export interface Contestant {
  ask(request: Request): Promise<Reply>;
  stop(): Promise<void>;
}

const PATIENCE_MINUTES = 10;
const EXIT_MS = 2000;

/** The URL of one of this package's modules, whether it runs built, bundled or, in tests, from source. */
export function moduleUrl(path: string): string {
  return new URL(path + extname(import.meta.url), import.meta.url).href;
}

/** A headless Chromium of its own, which runs Kindling whatever library is asked for. */
export async function startBrowser(): Promise<Contestant> {
  const { openPage } = await import("@kindling/adapters/browser");
  const page = await openPage(new URL(moduleUrl("./page")));
  return { ask: (request: Request): Promise<Reply> => page.call("ask", request), stop: page.close };
}

export function startNode(execArgv: string[]): Contestant {
  // Whatever a library prints goes to standard error, to keep the results parseable.
  const child = fork(new URL(moduleUrl("./child")), {
    execArgv,
    serialization: "advanced",
    stdio: ["ignore", 2, 2, "ipc"],
  });
  return inProcess(child, {
    send: (request: Request, onReply: (reply: Reply) => void): void =>
      void child.once("message", onReply).send(request),
    close: (): void => void (child.connected && child.disconnect()),
  });
}

/** The way to talk to a process, which ends when this is closed. */
interface Channel {
  send(request: Request, onReply: (reply: Reply) => void): void;
  close(): void;
}

export function inProcess(child: ChildProcess, channel: Channel): Contestant {
  const ended = once(child, "exit").then(
    ([code, signal]: unknown[]): Reply => ({ error: `its process ended with ${signal ?? `status ${code}`}` }),
    (error: Error): Reply => ({ error: error.message }),
  );
  return {
    ask(request: Request): Promise<Reply> {
      const answered = new Promise<Reply>((resolve: (reply: Reply) => void): void => {
        channel.send(request, resolve);
        setTimeout(resolve, PATIENCE_MINUTES * 60_000, { error: `no answer in ${PATIENCE_MINUTES} minutes` }).unref();
      });
      return Promise.race([answered, ended]);
    },
    async stop(): Promise<void> {
      channel.close();
      const deadline = setTimeout((): boolean => child.kill("SIGKILL"), EXIT_MS);
      await ended;
      clearTimeout(deadline);
    },
  };
}
