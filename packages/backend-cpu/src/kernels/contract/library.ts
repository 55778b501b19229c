import type { Target } from "../../codegen/target.ts";
import { ModuleBuilder } from "../../wasm/module.ts";
import { multiply } from "./micro-kernel.ts";
import { fillOffsets } from "./offsets.ts";
import { pack } from "./pack.ts";
import { TILE_COLUMNS, tileRows } from "./tiling.ts";

/** The hot loops of every contraction, in a module of their own so that the engine optimises them only once. */
export function generateLibrary(target: Target): Uint8Array<ArrayBuffer> {
  return new ModuleBuilder(target.sharedMemory).encode({
    fillOffsets: fillOffsets(),
    packLeft: pack(tileRows(target)),
    packRight: pack(TILE_COLUMNS),
    multiply: multiply(target),
  });
}
