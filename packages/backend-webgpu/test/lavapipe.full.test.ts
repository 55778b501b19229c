import { canTestOn } from "@kindling/adapters";
import { describeBackend } from "@kindling/kernel-suite";
import { describe } from "vitest";
import { open } from "./support.ts";

describe.runIf(canTestOn("lavapipe"))("lavapipe", () => {
  for (const limits of ["default", "adapter"] as const)
    describeBackend(`${limits} limits`, () => open("lavapipe", { limits }));
});
