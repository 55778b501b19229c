import { nn } from "kindling";
import { CLASSES } from "../../workloads.ts";
import { Blocks, type Model, type RunBlock } from "./model.ts";

function block(inputs: number, outputs: number): Model {
  return new nn.Sequential(
    new nn.Conv2d(inputs, outputs, 3, { padding: 1 }),
    new nn.BatchNorm2d(outputs),
    new nn.ReLU(),
    new nn.MaxPool2d(2),
  );
}

/** Classifies `[batch, 1, 28, 28]`. */
export function cnn(runBlock?: RunBlock): Model {
  return new nn.Sequential(
    new Blocks([block(1, 32), block(32, 64)], runBlock),
    new nn.Flatten(),
    new nn.Linear(3136, 128),
    new nn.ReLU(),
    new nn.Linear(128, CLASSES),
  );
}

/** The same without batch norm, whose samples have no gradients of their own, and with half the channels and units. */
export function smallCnn(): Model {
  const stage = (inputs: number, outputs: number): Model =>
    new nn.Sequential(new nn.Conv2d(inputs, outputs, 3, { padding: 1 }), new nn.ReLU(), new nn.MaxPool2d(2));
  const head = [new nn.Flatten(), new nn.Linear(1568, 64), new nn.ReLU(), new nn.Linear(64, CLASSES)];
  return new nn.Sequential(stage(1, 16), stage(16, 32), ...head);
}
