import { nn } from "kindling";
import { CLASSES } from "../../workloads.ts";
import type { Model } from "./model.ts";

/** Classifies `[batch, 784]`. */
export function mlp(): Model {
  return new nn.Sequential(
    new nn.Linear(784, 512),
    new nn.ReLU(),
    new nn.Linear(512, 512),
    new nn.ReLU(),
    new nn.Linear(512, CLASSES),
  );
}
