import { init, metrics, nn, ones } from "../../src/index.ts";
import * as fromEsbuild from "./block.ts";

/** How often `using` disposes of a tensor, a module and a metric. Without `code`, it is as this page's bundler made it. */
export async function disposals(code?: string) {
  await init({ device: "cpu" });
  const { endWith } = code ? await import(`data:text/javascript,${encodeURIComponent(code)}`) : fromEsbuild;
  return [ones([2]), new nn.Linear(2, 2), new metrics.MeanAbsoluteError()].map((resource) => {
    let count = 0;
    const prototype = Object.getPrototypeOf(resource);
    const { dispose } = prototype;
    prototype.dispose = function () {
      count++;
      dispose.call(this);
    };
    endWith(() => resource);
    prototype.dispose = dispose;
    return count;
  });
}
