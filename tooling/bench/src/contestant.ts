import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { extname } from "node:path";
import type { Reply, Request, Timing } from "./protocol.ts";

/** A library to time: its name in reports, and the URL of a `LibraryModule`. */
export interface Entrant {
  peer: string;
  library: string;
}

const PATIENCE_MINUTES = 10;
const EXIT_MS = 2000;

/** The URL of one of this package's modules, whether it runs built or, in tests, from source. */
export function moduleUrl(path: string): string {
  return new URL(path + extname(import.meta.url), import.meta.url).href;
}

/** A process of its own, so that no library's threads, globals, garbage or crash touches another. */
export class Contestant {
  readonly #child: ChildProcess;
  readonly #ended: Promise<Reply>;

  constructor(execArgv: string[]) {
    // Whatever a library prints goes to standard error, to keep the results parseable.
    this.#child = fork(new URL(moduleUrl("./child")), {
      execArgv,
      serialization: "advanced",
      stdio: ["ignore", 2, 2, "ipc"],
    });
    this.#ended = once(this.#child, "exit").then(
      ([code, signal]: unknown[]): Reply => ({ error: `its process ended with ${signal ?? `status ${code}`}` }),
      (error: Error): Reply => ({ error: error.message }),
    );
  }

  async ask(request: Request): Promise<Timing> {
    const answered = new Promise<Reply>((resolve: (reply: Reply) => void): void => {
      this.#child.once("message", resolve).send(request);
      setTimeout(resolve, PATIENCE_MINUTES * 60_000, { error: `no answer in ${PATIENCE_MINUTES} minutes` }).unref();
    });
    const reply = await Promise.race([answered, this.#ended]);
    if ("error" in reply) throw new Error(reply.error);
    return reply;
  }

  async stop(): Promise<void> {
    if (this.#child.connected) this.#child.disconnect();
    const deadline = setTimeout((): boolean => this.#child.kill("SIGKILL"), EXIT_MS);
    await this.#ended;
    clearTimeout(deadline);
  }
}
