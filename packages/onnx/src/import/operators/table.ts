import { ARITHMETIC } from "./arithmetic.ts";
import { ATTENTION } from "./attention.ts";
import { CLASSICAL } from "./classical.ts";
import { FUNCTIONS } from "./functions.ts";
import { INDEXING } from "./indexing.ts";
import { NORMS } from "./norms.ts";
import type { Operator } from "./operator.ts";
import { RECURRENT } from "./recurrent.ts";
import { REDUCTIONS } from "./reductions.ts";
import { RESIZE } from "./resize.ts";
import { SCAN } from "./scan.ts";
import { SHAPES } from "./shapes.ts";
import { WINDOWS } from "./windows.ts";

const TABLES = [
  ARITHMETIC,
  ATTENTION,
  CLASSICAL,
  FUNCTIONS,
  INDEXING,
  NORMS,
  RECURRENT,
  REDUCTIONS,
  RESIZE,
  SCAN,
  SHAPES,
  WINDOWS,
];

/** Every operator but Constant, whose value is known before any runs. */
export const OPERATORS: ReadonlyMap<string, Operator> = new Map(TABLES.flatMap(Object.entries<Operator>));
