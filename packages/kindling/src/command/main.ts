import { flagOf, parse } from "./arguments.ts";
import { COMMANDS, usage } from "./commands.ts";

async function main([name, ...args]: string[]): Promise<void> {
  if (name === undefined || name === "--help" || name === "-h") return console.log(usage());
  if (!Object.hasOwn(COMMANDS, name)) throw new Error(`unknown command "${name}"; see kindling --help`);
  const command = COMMANDS[name];
  const { positionals, options } = parse(name, command, args);
  await (options.help ? console.log(usage(name)) : command.run(positionals, options));
}

// A reader such as `head` may have seen enough.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 2));

await main(process.argv.slice(2)).catch((error: Error) => {
  // The functions' messages name their options, which are flags here.
  const asFlag = (_: string, name: string): string => `--${flagOf(name)}`;
  console.error(`kindling: ${error.message.replace(/the (\w+) option\b/g, asFlag).replace(/(?!\n)\p{Cc}/gu, " ")}`);
  process.exitCode = 2;
});
