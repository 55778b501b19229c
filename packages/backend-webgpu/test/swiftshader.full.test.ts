import { canTestOn } from "@kindling/adapters";
import { describeBackend } from "@kindling/kernel-suite";
import { describe } from "vitest";
import { open } from "./support.ts";

describe.runIf(canTestOn("swiftshader"))("swiftshader", () => {
  for (const limits of ["default", "adapter"] as const)
    describeBackend(`${limits} limits`, () => open("swiftshader", { limits }));
});
