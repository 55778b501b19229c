import type { Backend } from "@kindling/graph";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checkJob } from "./build/check-job.ts";
import { Job } from "./build/job.ts";
import type { Cases } from "./cases/case.ts";
import { CONTRACTION_CASES, FLOAT16_CASES } from "./cases/contractions.ts";
import { CONVOLUTION_CASES } from "./cases/convolutions.ts";
import { FAILING_GUARD_CASES, GATHER_CASES, PASSING_GUARD_CASES } from "./cases/gathers.ts";
import { SCAN_CASES, SCATTER_CASES, SORT_CASES } from "./cases/lines.ts";
import { GROUP_CASES, MAP_CASES } from "./cases/maps.ts";
import { randomCases } from "./cases/random-kernels.ts";
import { ACCURACY_CASES, MULTI_PASS_CASES, REDUCTION_CASES } from "./cases/reductions.ts";
import { SCALAR_OP_CASES } from "./cases/scalar-ops.ts";
import { describeMemory, describeRuns } from "./describe-runs.ts";

export interface SuiteOptions {
  /** How many random kernels of each kind to run beside the named ones; 10 by default. */
  readonly cases?: number;
}

const SECTIONS: Record<string, Cases> = {
  "scalar ops": SCALAR_OP_CASES,
  maps: MAP_CASES,
  gathers: GATHER_CASES,
  "guards that pass": PASSING_GUARD_CASES,
  "guards that fail": FAILING_GUARD_CASES,
  reductions: REDUCTION_CASES,
  "several passes": MULTI_PASS_CASES,
  "long sums": ACCURACY_CASES,
  contractions: CONTRACTION_CASES,
  "float16 contractions": FLOAT16_CASES,
  convolutions: CONVOLUTION_CASES,
  groups: GROUP_CASES,
  scans: SCAN_CASES,
  sorts: SORT_CASES,
  scatters: SCATTER_CASES,
};

/** Declares the tests that every backend must pass. It makes one backend, and disposes of it at the end. */
export function describeBackend(name: string, create: () => Promise<Backend>, { cases = 10 }: SuiteOptions = {}): void {
  describe(name, () => {
    let backend: Backend;
    beforeAll(async () => {
      backend = await create();
    });
    afterAll(() => backend?.dispose());

    for (const [section, table] of Object.entries({ ...SECTIONS, ...(cases > 0 && { random: randomCases(cases) }) })) {
      describe(section, () => {
        for (const [title, build] of Object.entries(table)) {
          test(title, async ({ skip }) => {
            skip(table === FLOAT16_CASES && !backend.info.float16, "the backend has no float16");
            const job = new Job(backend, title);
            build(job);
            const { fault } = await checkJob(job);
            expect(fault !== undefined).toBe(table === FAILING_GUARD_CASES);
          });
        }
      });
    }
    describeMemory(() => backend);
    describeRuns(() => backend);
  });
}
