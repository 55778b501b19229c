import { storage } from "@kindling/io";

/** Lightning's hooks for switching modes, which Kindling does not have. */
export const UNREQUIRED_HOOK = /\.on\w+Model/;

const SHARED = [
  ..."setup teardown onFitStart onFitEnd onSaveCheckpoint onLoadCheckpoint".split(" "),
  ..."onBeforeZeroGrad onBeforeBackward onAfterBackward onBeforeOptimizerStep".split(" "),
  ...["Train", "Validation", "Test", "Predict"].flatMap((loop) =>
    ["", "Epoch", "Batch"].flatMap((part) => [`on${loop}${part}Start`, `on${loop}${part}End`]),
  ),
];
const OF_CALLBACK = [...SHARED, "onSanityCheckStart", "onSanityCheckEnd", "onException"];
const OF_MODULE = [
  ...SHARED,
  ..."prepareData configureOptimizers trainingStep validationStep testStep predictStep backward".split(" "),
  ..."optimizerStep optimizerZeroGrad configureGradientClipping lrSchedulerStep".split(" "),
  ..."onBeforeBatchTransfer onAfterBatchTransfer".split(" "),
];

/** Gives both objects every hook, and returns the list in which each call is then recorded. */
export function traceHooks(module: object, callback: object): string[] {
  const entered: string[] = [];
  const trace = (target: object, label: string, hooks: string[]): void => {
    for (const hook of hooks) {
      const original: ((...args: unknown[]) => unknown) | undefined = Reflect.get(target, hook);
      Reflect.set(target, hook, (...args: unknown[]): unknown => {
        entered.push(`${label}.${hook}`);
        return original?.apply(target, args);
      });
    }
  };
  trace(module, "module", OF_MODULE);
  trace(callback, "callback", OF_CALLBACK);
  return entered;
}

/** Lends `use` an empty folder: a temporary one in Node, and one in the origin's storage in a browser. */
export async function inScratchFolder<R>(use: (folder: string) => Promise<R>): Promise<R> {
  const [os, fs] = [globalThis.process?.getBuiltinModule("node:os"), globalThis.process?.getBuiltinModule("node:fs")];
  const folder = `${os?.tmpdir() ?? "."}/kindling-conformance-${crypto.randomUUID()}`;
  try {
    return await use(folder);
  } finally {
    for (const { name } of await storage.list(folder)) await storage.remove(`${folder}/${name}`);
    fs?.rmSync(folder, { recursive: true, force: true });
  }
}
