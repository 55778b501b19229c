export { cnn } from "./cnn.ts";
export { Gpt } from "./gpt.ts";
export { LstmClassifier } from "./lstm.ts";
export { mlp } from "./mlp.ts";
export { type Model, type RunBlock, runPlainly } from "./model.ts";
export { ResNet, type ResNetOptions, resnet18, resnet50 } from "./resnet.ts";
export { separable } from "./separable.ts";
