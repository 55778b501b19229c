import { createCpuBackend } from "../src/index.ts";
import { countVectorRegisters } from "../src/platform/probe.ts";

const { features } = (await createCpuBackend()).info;
console.log(JSON.stringify({ arch: process.arch, fma: features.fma, vectorRegisters: countVectorRegisters() }));
