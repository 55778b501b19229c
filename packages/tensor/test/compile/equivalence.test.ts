import { createCpuBackend } from "@kindling/backend-cpu";
import { referenceBackend } from "@kindling/kernel-suite";
import { beforeAll, describe } from "vitest";
import { useBackend } from "../../src/index.ts";
import { poisoned, testRandomPrograms } from "./equivalence.ts";

describe("on the CPU", () => {
  beforeAll(async () => useBackend(poisoned(await createCpuBackend())));
  testRandomPrograms(1000, 20);
});

// The reference backend also refuses any kernel that breaks a rule of the IR.
describe("on a backend with tight limits that splits every reduction", () => {
  const limits = { maxBuffers: 6, maxBytes: 2 ** 20, alignment: 256 };
  beforeAll(() => useBackend(referenceBackend({ limits, split: 3 })));
  testRandomPrograms(0, 60, { countsScratch: false });
});
