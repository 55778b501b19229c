import { canTestOn } from "@kindling/adapters";
import { describeBackend } from "@kindling/kernel-suite";
import { describe } from "vitest";
import { open } from "./support.ts";

describe.runIf(canTestOn("lavapipe"))("lavapipe", () => {
  // It compiles slowly, so the default limits and most random kernels are left to SwiftShader.
  describeBackend("adapter limits", () => open("lavapipe"), { cases: 2 });
});
