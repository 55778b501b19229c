// Trains, and ends with work still queued and nothing disposed.
import { useSoftwareAdapter } from "@kindling/adapters";
import { compile, init, nn, optim, tensor } from "../../src/index.ts";
import { useGpu } from "./gpu-devices.ts";

useSoftwareAdapter("swiftshader");
if (process.argv[2] === "default") await useGpu("swiftshader", { limits: "default" });
else await init({ device: "webgpu" });

const weight = nn.parameter(tensor([0]));
const optimizer = new optim.SGD([weight], { lr: 0.25 });
const step = compile(() => {
  optimizer.zeroGrad();
  weight.sub(3).square().sum().backward();
  optimizer.step();
});
for (let i = 0; i < 20; i++) step();
globalThis.gc?.();
process.stdout.write(`${weight.device} ${(await weight.item()).toFixed(2)}\n`);
for (let i = 0; i < 200; i++) step();
