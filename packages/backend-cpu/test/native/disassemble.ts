import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { canTest } from "@kindling/adapters";

export function canDisassemble(): boolean {
  const knowsX86 = /i386:x86-64/.test(`${spawnSync("objdump", ["--help"]).stdout}`);
  return canTest("assembler", knowsX86, "GNU objdump for x86-64 is not installed; run `apt install binutils`.");
}

/** Each instruction in Intel's syntax. An operand that counts from the instruction pointer shows the place that it means. */
export function disassemble(code: Uint8Array): string[] {
  const folder = mkdtempSync(join(tmpdir(), "kindling-objdump-"));
  try {
    writeFileSync(join(folder, "code"), code);
    const args = ["-D", "-z", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--no-show-raw-insn", "code"];
    const listing = execFileSync("objdump", args, { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 28 });
    return [...listing.matchAll(/^ *[\da-f]+:\t(.*)$/gm)].map(([, text]) =>
      text
        .replace(/\[rip[^\]]*\](.*?) *# (\w+)$/, "[$2]$1")
        .replace("{evex} ", "")
        .replace(/ +/g, " ")
        .trim(),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
