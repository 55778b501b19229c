import { asOffset, offsetOf, Renaming } from "../flow/size-facts.ts";
import { withAccesses } from "../ir/analysis.ts";
import { oncePerKernel } from "../ir/call.ts";
import { sizesAfter, startsLayout } from "../record/tape.ts";
import type { WordList } from "../record/word-list.ts";
import type { Blueprint } from "./blueprint.ts";

/** Every field of a kernel, or of one of its operands, that holds sizes. */
const SIZE_FIELDS = ["offset", "strides", "sizes", "shape", "scales", "targetLength"];

/** The blueprint with the sizes of another tape, if that has the same form and would have been fused in the same way. */
export function resize(blueprint: Blueprint, key: WordList): Blueprint | null {
  const renaming = renamingTo(key, blueprint.key);
  if (!renaming || !blueprint.facts.holdFor(renaming)) return null;

  const resized = <Part extends object>(part: Part): Part => {
    let result = part as Record<string, number | number[] | undefined>;
    for (let i = 0; i < SIZE_FIELDS.length; i++) {
      const old = result[SIZE_FIELDS[i]];
      const isOffset = old && SIZE_FIELDS[i] === "offset";
      const now = isOffset ? offsetOf(renaming.apply(asOffset(old as number))) : old && renaming.apply(old);
      if (now === old) continue;
      if (result === part) result = Object.assign({}, result);
      result[SIZE_FIELDS[i]] = now;
    }
    return result as Part;
  };
  const resizeKernel = oncePerKernel((kernel) => withAccesses(kernel, resized, resized));
  const calls = blueprint.calls.map(({ kernel, buffers, numbers, nodes, time }) => {
    return { kernel: resizeKernel(kernel), buffers, numbers, nodes, time };
  });
  const lengths = renaming.apply(blueprint.lengths);
  return renaming.isWhole ? { ...blueprint, calls, lengths } : null;
}

/** Null if the keys differ in more than sizes, or sizes that were equal no longer are. */
function renamingTo({ words, length }: WordList, old: Int32Array): Renaming | null {
  if (length !== old.length) return null;
  const renaming = new Renaming();
  for (let i = 0; i < length; ) {
    const word = old[i];
    if (words[i++] !== word) return null;
    const end = i + sizesAfter(word);
    if (i < end && startsLayout(word)) {
      if (!renaming.match(asOffset(old[i]), asOffset(words[i]))) return null;
      i++;
    }
    for (; i < end; i++) if (!renaming.match(old[i], words[i])) return null;
  }
  return renaming;
}
