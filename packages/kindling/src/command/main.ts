import { parseArgs } from "node:util";
import { doctor } from "./doctor.ts";

const USAGE = `Usage: kindling <command>

  doctor  show what the CPU and the GPU can do here, and how to turn on what is off`;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { help: { type: "boolean", short: "h" } },
  });
  if (values.help || positionals.length === 0) return console.log(USAGE);
  const command = positionals.join(" ");
  if (command !== "doctor") throw new Error(`unknown command "${command}"; see kindling --help`);
  if (!(await doctor(console.log))) process.exitCode = 1;
}

await main().catch((error: Error) => {
  console.error(`kindling: ${error.message}`);
  process.exitCode = 2;
});
