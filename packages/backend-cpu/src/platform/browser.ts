import type { Platform } from "./platform.ts";

const NOT_ISOLATED =
  "the page is not cross-origin isolated; serve it with the headers " +
  "`Cross-Origin-Opener-Policy: same-origin` and `Cross-Origin-Embedder-Policy: require-corp`";

export const platform: Platform = {
  cores: globalThis.navigator?.hardwareConcurrency ?? 1,
  whyNoThreads: globalThis.crossOriginIsolated ? undefined : NOT_ISOLATED,
  canBlock: "DedicatedWorkerGlobalScope" in globalThis,
  startsWorkersLate: true,

  describeProcessor(): string {
    return "WebAssembly";
  },

  enableRelaxedSimd(): void {
    // A page cannot change its engine's features.
  },

  startNativeTier(): never {
    throw new Error("a page cannot run machine code; Node can");
  },

  startWorker(source, data, onError): () => void {
    const script = new Blob([`onmessage = ({ data }) => (${source})(data);`], { type: "text/javascript" });
    const url = URL.createObjectURL(script);
    const worker = new Worker(url);
    worker.onerror = (event) => onError(event.message || "a Content-Security-Policy may lack `worker-src blob:`");
    worker.postMessage(data);
    return () => {
      worker.terminate();
      URL.revokeObjectURL(url);
    };
  },
};
