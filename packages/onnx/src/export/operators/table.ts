import { CREATION } from "./creation.ts";
import { CTC } from "./ctc.ts";
import { ELEMENTWISE } from "./elementwise.ts";
import { FOURIER } from "./fourier.ts";
import { INDEXING } from "./indexing.ts";
import { LOSSES } from "./losses.ts";
import { NORMS } from "./norms.ts";
import { PRODUCTS } from "./products.ts";
import { REDUCTIONS } from "./reductions.ts";
import { RESIZE } from "./resize.ts";
import type { Row } from "./row.ts";
import { SEQUENCES } from "./sequences.ts";
import { SHAPES } from "./shapes.ts";
import { WINDOWS } from "./windows.ts";

/** Each op's mapping, by its name. An op without one is exported as the ops that it calls, if that is all it does. */
export const ROWS: ReadonlyMap<string, Row> = new Map(
  [
    CREATION,
    ELEMENTWISE,
    REDUCTIONS,
    SHAPES,
    INDEXING,
    PRODUCTS,
    WINDOWS,
    RESIZE,
    NORMS,
    SEQUENCES,
    LOSSES,
    CTC,
    FOURIER,
  ].flatMap(Object.entries),
);
