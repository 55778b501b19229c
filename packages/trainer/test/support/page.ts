import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { storage } from "@kindling/io";
import { useBackend } from "@kindling/tensor";
import { NOISY_OPTIONS, noisy, quiet, weightsOf } from "./models.ts";

export async function start(device: "cpu" | "webgpu") {
  const backend = await (device === "cpu"
    ? createCpuBackend({ threads: 2 })
    : createWebGpuBackend({ allowSoftware: true }));
  useBackend(backend);
  return { device: backend.device, threads: backend.info.threads };
}

/** Trains from the last checkpoint in `root`. With `pauses`, a timer aborts it, so the loop must let timers run. */
export async function train(root: string, pauses: boolean) {
  const [model, ...loaders] = noisy();
  const controller = new AbortController();
  const callbacks = [{ onTrainStart: () => pauses && setTimeout(() => controller.abort()) }];
  const trainer = quiet({
    ...NOISY_OPTIONS,
    maxEpochs: 8,
    logger: true,
    enableProgressBar: true,
    defaultRootDir: root,
    callbacks,
  });
  const end = await trainer.fit(model, ...loaders, { ckptPath: "last", signal: controller.signal }).then(
    () => "finished",
    (error) => `${error.name}: ${error.message}`,
  );
  if (end !== "finished") return { end };
  const csv = new TextDecoder().decode(await storage.read(`${root}/version_0/metrics.csv`));
  return { end, weights: await weightsOf(model), csv };
}
