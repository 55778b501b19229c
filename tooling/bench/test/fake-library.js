// A library whose behaviour is named in the query of its URL. It logs each step to a file.
import { appendFileSync } from "node:fs";

const query = new URL(import.meta.url).searchParams;
const behaviour = query.get("behaviour");

export async function start() {
  let steps = 0;
  const job = {
    step() {
      steps++;
      appendFileSync(query.get("log"), `${behaviour}\n`);
      if (behaviour === "throws" && steps > 25) throw new Error("no such kernel");
      if (behaviour === "crashes") process.exit(3);
    },
    finish: async () => ({ stalls: 1, diverges: steps > 1 ? Number.NaN : 1 })[behaviour] ?? 1 / steps,
  };
  return { builders: { mlp: async () => job } };
}
