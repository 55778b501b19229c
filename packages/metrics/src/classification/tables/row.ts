// A row of these tables is a class, the type of its instances, and its function of one batch.
import { Metric } from "../../core/metric.ts";
import type { Family, TaskKind } from "../task.ts";

/** The class of a family's metric for one task. The row states its type. */
function classOf(kind: TaskKind, family: Family): never {
  const name = kind[0].toUpperCase() + kind.slice(1) + family.name;
  const made = class extends Metric<never, unknown> {
    constructor(options: unknown) {
      super(name, () => family.define(kind, options));
    }
  };
  return Object.defineProperty(made, "name", { value: name }) as never;
}

type ClassMaker = <Class>(family: Family) => Class;

export const binary: ClassMaker = (family) => classOf("binary", family);
export const multiclass: ClassMaker = (family) => classOf("multiclass", family);
export const multilabel: ClassMaker = (family) => classOf("multilabel", family);
