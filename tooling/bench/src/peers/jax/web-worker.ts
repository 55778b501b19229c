import { resolveObjectURL } from "node:buffer";
import { Worker } from "node:worker_threads";

const PRELUDE = `const { parentPort } = require("node:worker_threads");
globalThis.self = globalThis;
globalThis.postMessage = (data) => parentPort.postMessage(data);
parentPort.on("message", (data) => self.onmessage({ data }));
`;

/** jax-js uses threads only where it finds a Web Worker. This is as much of one as it needs. */
export class WebWorker {
  onmessage?: (event: { data: unknown }) => void;
  onerror?: (error: Error) => void;
  #worker: Worker | undefined;
  readonly #early: unknown[] = [];

  constructor(url: string) {
    void this.#start(url);
  }

  postMessage(data: unknown): void {
    if (this.#worker) this.#worker.postMessage(data);
    else this.#early.push(data);
  }

  async #start(url: string): Promise<void> {
    const source = await resolveObjectURL(url)?.text();
    this.#worker = new Worker(PRELUDE + source, { eval: true })
      .on("message", (data: unknown): void => this.onmessage?.({ data }))
      .on("error", (error: Error): void => this.onerror?.(error));
    for (const data of this.#early) this.postMessage(data);
  }
}
