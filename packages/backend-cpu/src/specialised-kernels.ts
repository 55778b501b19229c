// The generators that only some ops need. Without them, those ops run as composites, plain products and JavaScript.

// Bundlers cut a chunk for the files that two others share. By sharing all of them, the backend stays one download.
import "./index.ts";

export { attentionKernels, fusesAttention } from "./kernels/attention/attention-kernel.ts";
export { foldings, foldPanel, multiplyFolded } from "./kernels/convolution/folded.ts";
export { asGrouped } from "./kernels/convolution/grouped.ts";
export { suitsWinograd } from "./kernels/convolution/winograd.ts";
export { routineKernel } from "./kernels/routines/routine-kernel.ts";
export { repeatLaunch } from "./runtime/repeat-launch.ts";
export { winogradLaunch } from "./runtime/winograd-launch.ts";
