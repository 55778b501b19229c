import { nn } from "kindling";
import { CLASSES } from "../../workloads.ts";
import type { Model } from "./model.ts";

/** MobileNet's depthwise-separable block, and a small head. Classifies `[batch, channels, height, width]`. */
export function separable(channels: number): Model {
  return new nn.Sequential(
    new nn.Conv2d(channels, channels, 3, { padding: 1, groups: channels, bias: false }),
    new nn.BatchNorm2d(channels),
    new nn.ReLU(),
    new nn.Conv2d(channels, 2 * channels, 1, { bias: false }),
    new nn.BatchNorm2d(2 * channels),
    new nn.ReLU(),
    new nn.AdaptiveAvgPool2d(1),
    new nn.Flatten(),
    new nn.Linear(2 * channels, CLASSES),
  );
}
