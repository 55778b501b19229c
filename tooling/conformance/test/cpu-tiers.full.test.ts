// The quick suite runs the widest tier that this machine has. These are the others.
import { describe } from "vitest";
import { testTopics } from "./suite.ts";
import { tiers } from "./tiers.ts";

const all = await tiers();
describe.each(all.length > 1 ? all.slice(0, -1) : all)("native: %s", (native) =>
  testTopics("cpu", undefined, { native }),
);
