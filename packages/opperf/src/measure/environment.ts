import { defaultDevice, deviceInfo, Tensor } from "@kindling/tensor";
import type { Environment } from "../report/report.ts";

/** Describes the default device and the program that drives it. */
export function currentEnvironment(): Environment {
  const { description, threads, features } = deviceInfo();
  const { process } = globalThis;
  return {
    device: defaultDevice(),
    processor: description,
    ...(threads !== undefined && { threads }),
    features: Object.keys(features).filter((name) => features[name].enabled),
    runtime: process?.versions?.node
      ? `Node ${process.versions.node} on ${process.platform} ${process.arch}`
      : navigator.userAgent,
    version: Reflect.get(Tensor.prototype, Symbol.for("kindling.tensorVersion")),
  };
}
