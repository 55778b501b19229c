import { opperf } from "./opperf.ts";

// A reader such as `head` may close the pipe before the report ends.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

process.exitCode = await opperf(process.argv.slice(2), process);
