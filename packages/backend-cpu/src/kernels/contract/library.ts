import type { Target } from "../../codegen/target.ts";
import { ModuleBuilder } from "../../wasm/module.ts";
import { LANES } from "../../wasm/simd.ts";
import { multiply } from "./micro-kernel.ts";
import { fillOffsets } from "./offsets.ts";
import { pack } from "./pack.ts";
import { TILE_COLUMNS, tilingOf } from "./tiling.ts";

/** The hot loops of every contraction, in a module of their own so that the engine optimises them only once. */
export function generateLibrary(target: Target): Uint8Array<ArrayBuffer> {
  const module = new ModuleBuilder(target.sharedMemory);
  return module.encode({
    fillOffsets: fillOffsets(),
    packLeft: pack(tilingOf(target).panelRows, LANES),
    packRight: pack(TILE_COLUMNS, TILE_COLUMNS),
    multiply: multiply(module, target),
  });
}
