import { createCpuBackend } from "@kindling/backend-cpu";
import { countVectorRegisters } from "../../../packages/backend-cpu/src/platform/probe.ts";

const { features } = (await createCpuBackend()).info;
console.log(JSON.stringify({ arch: process.arch, fma: features.fma, vectorRegisters: countVectorRegisters() }));
