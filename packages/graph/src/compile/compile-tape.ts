import type { Backend } from "../backend.ts";
import { splitReductions } from "../fuse/split.ts";
import { planMemory } from "../memory/plan-memory.ts";
import type { Tape } from "../record/tape.ts";
import { type Blueprint, drawBlueprint } from "./blueprint.ts";
import type { CompiledPlan } from "./compiled-plan.ts";
import type { CompileOptions } from "./options.ts";
import { PlanOfCalls } from "./plan-of-calls.ts";
import { resize } from "./resize.ts";

/** resize a `known` blueprint, or else draw one ─► split long sums ─► place buffers ─► prepare */
export function compileTape(
  tape: Tape,
  backend: Backend,
  known: readonly Blueprint[],
  options?: CompileOptions,
): CompiledPlan {
  let resized: Blueprint | null = null;
  const found = known.findLast((each) => {
    resized = resize(each, tape.key);
    return resized;
  });
  const blueprint = found ?? drawBlueprint(tape, backend.limits.maxBuffers, options);
  const isResized = found !== undefined;
  const split = splitReductions(resized ?? blueprint, backend);
  const { buffers, ...memory } = planMemory(split, backend.limits, isResized);

  const plan = new PlanOfCalls(split.calls, buffers, tape.numbers.length);
  return {
    plan,
    executable: backend.prepare(plan),
    blueprint,
    isResized,
    sites: blueprint.sites,
    ...memory,
  };
}
