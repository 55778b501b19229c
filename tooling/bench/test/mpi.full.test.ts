import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { canTestWithMpi } from "@kindling/adapters/mpi";
import { expect, test } from "vitest";
import { estimateExchange, type Measured } from "../src/mpi/report.ts";

test.runIf(canTestWithMpi("mpich"))("bench-mpi runs from the built packages, and prints both tables", () => {
  const main = fileURLToPath(new URL("../dist/mpi/main.js", import.meta.url));
  const output = execFileSync(process.execPath, [main, "--mpi=mpich", "--steps=2", "--rounds=1"], { encoding: "utf8" });
  expect(output).toMatch(/Two ranks \| \d+ images\/s.*all-reduce of 1\.69 MB.*64 ranks/s);
  expect(output).not.toContain("NaN");
});

test("the estimate adds the time on the wire to the measured exchange", () => {
  const network = { name: "", bytesPerMs: 1000, latency: 0.5 };
  expect(estimateExchange({ exchange: 2, bytes: 4000 } as Measured, 8, network)).toBe(2 + 7 + 19.5);
});
