import { parseArgs } from "node:util";
import { useBackend } from "@kindling/tensor";
import { BACKENDS } from "./node/backends.ts";
import { OWN_GOLDEN, openGolden } from "./node/folder.ts";
import { MODES, runTopic, TOPICS } from "./run.ts";

const USAGE = `Usage: pnpm conformance [options]

  --golden DIR    a folder in the format of golden/README.md (default: that one)
  --device NAME   cpu (default); webgpu; fast-math: webgpu with the liberties that a driver may take;
                  or reference: a slow interpreter of the kernels
  --native SET    on the CPU: avx2, avx512, or off for WebAssembly (default: the widest that works)
  --mode NAME     eager (default) or compiled
  --only TOPIC    ${Object.keys(TOPICS).join(", ")}
  --match REGEX   only the cases whose names match
  --stack         print each failure's stack
  --help`;

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      golden: { type: "string", default: OWN_GOLDEN },
      device: { type: "string", default: "cpu" },
      native: { type: "string" },
      mode: { type: "string", default: "eager" },
      only: { type: "string" },
      match: { type: "string", default: "" },
      stack: { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(USAGE);
  const device = oneOf("device", values.device, Object.keys(BACKENDS));
  const native = values.native === undefined || oneOf("native", values.native, ["off", "avx2", "avx512"] as const);
  if (native !== true && device !== "cpu") throw new Error(`--native is for the CPU, not for --device ${device}`);
  const mode = oneOf("mode", values.mode, MODES);
  const topics = values.only === undefined ? Object.keys(TOPICS) : [oneOf("only", values.only, Object.keys(TOPICS))];
  const options = { golden: openGolden(values.golden), mode, match: new RegExp(values.match) };

  const backend = await BACKENDS[device]({ native: native !== "off" && native });
  useBackend(backend);
  console.log(`${device} (${backend.info.description}), ${mode}`);

  let passed = 0;
  let failed = 0;
  for (const topic of topics) {
    const before = passed + failed;
    for await (const { name, failure } of runTopic(topic, options)) {
      if (!failure) passed++;
      else {
        failed++;
        console.log(`FAIL ${topic} ${name}: ${values.stack ? failure.stack : failure.message.replace(/\s+/g, " ")}`);
      }
    }
    if (passed + failed === before) console.log(`${topic}: no cases`);
  }
  console.log(`${passed} passed, ${failed} failed`);
  if (failed > 0 || passed === 0) process.exitCode = 1;
}

function oneOf<T extends string>(flag: string, value: string, choices: readonly T[]): T {
  const choice = choices.find((each) => each === value);
  if (choice === undefined) throw new Error(`--${flag} must be one of ${choices.join(", ")}, not "${value}"`);
  return choice;
}

await main().catch((error: Error) => {
  console.error(`conformance: ${error.message}`);
  process.exitCode = 2;
});
