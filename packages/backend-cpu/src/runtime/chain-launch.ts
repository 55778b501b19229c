import { sizeOf } from "@kindling/graph";
import type { Argument, Chain } from "../codegen/kernel-builder.ts";
import { scratchAddress } from "../codegen/memory-map.ts";
import { placesOf } from "../codegen/sizes.ts";
import { fixedPartOf, launchOf, MAX_WORDS, Recipe } from "./kernel-launch.ts";
import { inTurn, type Launch, type Machine } from "./machine.ts";
import { type RunStage, runChain } from "./run-chain.ts";

/** One thread takes a place through all its stages, so that what they hand on stays in that core's cache. */
export function chainLaunch(machine: Machine, { sizes, stagesAt }: Chain): Launch {
  const tasks = sizeOf(sizes);
  const origin = sizes.map(() => 0);
  const first = stagesAt(origin, 0);
  if (tasks === 1) return launchOf(machine, first);

  const stages = first.map((stage) => machine.kernels.get(stage));
  const neighbours = [
    ...sizes.map((size, axis) => (size > 1 ? stagesAt(origin.with(axis, 1), 0) : first)),
    stagesAt(origin, 1),
  ];
  const lists = stages.flatMap(({ argumentsOf }, stage) => {
    const [list, ...moved] = [first, ...neighbours].map((each) => argumentsOf(each[stage].partition));
    return [...list, ...movesOf(list, moved)];
  });
  const args = [sizes.length, ...sizes, ...lists];
  if (args.length > MAX_WORDS) return inTurn(placesOf(sizes).map((place) => launchOf(machine, stagesAt(place, 0))));

  const runStage: RunStage = (stage, task, list) => stages[stage].run(task, list, scratchAddress(0));
  const recipe = new Recipe({ stages, run: (task) => runChain(machine.memory.ints, stages.length, task, 0, runStage) });
  recipe.add(args, { tasks, cycles: tasks * first.reduce((sum, { partition }) => sum + partition.cycles, 0) });
  return recipe.launchOn(machine);
}

/** As `runChain` reads them. */
function movesOf(list: readonly Argument[], neighbours: readonly (readonly Argument[])[]): number[] {
  const moves: number[][] = [];
  list.forEach((argument, word) => {
    const steps = neighbours.map((moved) => fixedPartOf(moved[word]) - fixedPartOf(argument));
    if (steps.some((step) => step !== 0)) moves.push([word, ...steps]);
  });
  return [moves.length, ...moves.flat()];
}
