export { cnn, smallCnn } from "./cnn.ts";
export { TextEncoder } from "./encoder.ts";
export { Gpt } from "./gpt.ts";
export { mlp } from "./mlp.ts";
export { mnasnet } from "./mnasnet.ts";
export { type Model, type RunBlock, runPlainly } from "./model.ts";
export { RecurrentClassifier } from "./recurrent.ts";
export { ResNet, type ResNetOptions, resnet18, resnet50 } from "./resnet.ts";
export { separable } from "./separable.ts";
