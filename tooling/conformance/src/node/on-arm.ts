// `pnpm conformance`, with the same options, on arm64 Node under an emulator.
import { fileURLToPath } from "node:url";
import { runOnArm } from "@kindling/adapters/arm";
import { OWN_GOLDEN } from "./folder.ts";

const main = fileURLToPath(new URL("../main.ts", import.meta.url));
process.exitCode = runOnArm(main, ["--golden", OWN_GOLDEN, ...process.argv.slice(2)], { stdio: "inherit" }).status ?? 1;
