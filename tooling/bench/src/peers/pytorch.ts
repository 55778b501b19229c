import { spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { type Contestant, inProcess } from "../contestant.ts";
import type { Setup } from "../library.ts";
import type { Reply, Request } from "../protocol.ts";

/** Each of PyTorch's three sources of kernels has its own switch. */
const AVX2_ONLY = { ATEN_CPU_CAPABILITY: "avx2", MKL_ENABLE_INSTRUCTIONS: "AVX2", ONEDNN_MAX_CPU_ISA: "AVX2" };

/** Otherwise glibc gives large blocks back to the system, and PyTorch pays for fresh pages at every step. */
export const KEEPING_MEMORY = { MALLOC_MMAP_MAX_: "0", MALLOC_TRIM_THRESHOLD_: "17179869184" };

export function python(): string {
  return process.env.PYTHON || "python3";
}

export function whyNoPyTorch({ device }: Setup): string | undefined {
  if (device !== "cpu") return "PyTorch is timed on the CPU only";
  if (spawnSync(python(), ["-c", "import torch"]).status === 0) return undefined;
  return `${python()} cannot import torch; install it, or set PYTHON to an interpreter that has it`;
}

export function startPyTorch({ native }: Setup): Contestant {
  const main = fileURLToPath(new URL("../../pytorch/main.py", import.meta.url));
  const env = { ...KEEPING_MEMORY, ...process.env, ...(native === "avx2" && AVX2_ONLY) };
  const child = spawn(python(), ["-B", main], { env, stdio: ["pipe", "pipe", "inherit"] });
  // A broken pipe means that the process has ended, which is reported.
  child.stdin.on("error", (): void => {});
  const lines = createInterface(child.stdout);
  return inProcess(child, {
    send(request: Request, onReply: (reply: Reply) => void): void {
      lines.once("line", (line: string): void => onReply(JSON.parse(line)));
      child.stdin.write(`${JSON.stringify(request)}\n`);
    },
    close: (): void => void child.stdin.end(),
  });
}
