import { canTestOn } from "@kindling/adapters";
import { checkJob, convolutionPasses, Job, matmul } from "@kindling/kernel-suite";
import { describe, test, vi } from "vitest";
import { createWebGpuBackend } from "../src/index.ts";
import { chooseTile, tilesFor } from "../src/kernels/contract/tiles.ts";
import { open, ownDevice } from "./support.ts";

// Left to itself, the backend picks large tiles only for products that are slow to check.
vi.mock("../src/kernels/contract/tiles.ts", { spy: true });

const REGISTER_TILES = ["128x128", "128x64", "64x128", "64x64", "128x32", "32x128", "32x32", "64x16", "16x64"];

const withOnly = async (...features: GPUFeatureName[]) =>
  createWebGpuBackend({ device: await ownDevice("lavapipe", features) });

describe.runIf(canTestOn("lavapipe")).each([
  ["float32", false, REGISTER_TILES, () => open("lavapipe")],
  ["float32 at the default limits", false, ["128x128", "64x64"], () => withOnly()],
  ["shader-f16", true, ["128x128", "16x64"], () => withOnly("shader-f16")],
  ["subgroup matrices", true, ["128x128", "128x64"], () => open("lavapipe")],
])("tiles for %s", (_, float16, tiles, create) => {
  test.each(tiles)("%s", async (name) => {
    const [rows, columns] = name.split("x").map(Number);
    vi.mocked(chooseTile).mockImplementation((problem, target) => {
      const tile = tilesFor(problem, target).find((tile) => tile.rows === rows && tile.columns === columns);
      if (!tile) throw new Error(`there is no ${name} tile`);
      return tile;
    });
    const backend = await create();
    const job = new Job(backend, name);
    const specs = [
      { ...matmul(rows + 8, columns + 4, 100, "nn"), parts: 3 },
      matmul(rows + 3, columns + 5, 77, "tt"),
      convolutionPasses({ batch: 2, height: 9, width: 8, inputs: 12, outputs: columns, window: 3 }).forward,
    ];
    // lavapipe takes many seconds to compile each float16 kernel.
    for (const spec of float16 ? specs.slice(0, 1) : specs) job.contract({ ...spec, float16 });
    await checkJob(job);
    backend.dispose();
  });
});
