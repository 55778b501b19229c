import type { Sampling } from "./options.ts";

/** Chooses a token from one row of logits, which it may change. `random` is uniform in [0, 1). */
export function chooseToken(logits: Float32Array, seen: Iterable<number>, sampling: Sampling, random: number): number {
  const { temperature, topK, topP, repetitionPenalty: penalty } = sampling;
  if (penalty !== 1) for (const id of seen) logits[id] = logits[id] < 0 ? logits[id] * penalty : logits[id] / penalty;
  const best = likeliest(logits);
  if (temperature === 0) return best;

  const floor = topK > 0 && topK < logits.length ? kthLargest(logits, topK) : -Infinity;
  let candidates: Candidate[] = [];
  for (let id = 0; id < logits.length; id++) {
    if (logits[id] >= floor) candidates.push({ id, weight: Math.exp((logits[id] - logits[best]) / temperature) });
  }
  if (topP < 1) candidates = nucleus(candidates, topP);
  let rest = random * totalOf(candidates);
  for (const { id, weight } of candidates) {
    rest -= weight;
    if (rest < 0) return id;
  }
  return best;
}

interface Candidate {
  readonly id: number;
  readonly weight: number;
}

function totalOf(candidates: readonly Candidate[]): number {
  return candidates.reduce((sum, { weight }) => sum + weight, 0);
}

function likeliest(logits: Float32Array): number {
  let [best, top] = [0, -Infinity];
  for (let id = 0; id < logits.length; id++) {
    const logit = logits[id];
    if (logit <= top) continue;
    if (Number.isNaN(logit)) throw new Error("generate: the logits are NaN. Has the model's training diverged?");
    best = id;
    top = logit;
  }
  return best;
}

/** Sorts only the few values that might still be among the `k` largest. */
function kthLargest(values: Float32Array, k: number): number {
  const largest = (list: number[]): number[] => list.sort((a, b) => b - a).slice(0, k);
  let kept: number[] = [];
  let floor = -Infinity;
  for (let i = 0; i < values.length; i++) {
    if (values[i] <= floor || kept.push(values[i]) < 2 * k) continue;
    kept = largest(kept);
    floor = kept[k - 1];
  }
  return largest(kept)[k - 1] ?? -Infinity;
}

/** The fewest candidates that have `share` of the weight. */
function nucleus(candidates: readonly Candidate[], share: number): Candidate[] {
  const total = totalOf(candidates);
  // All that are lighter than this could not together outweigh what is cut, so they need no sorting.
  const least = Math.min(((1 - share) * total) / candidates.length, 1);
  const sorted = candidates.filter(({ weight }) => weight >= least).sort((a, b) => b.weight - a.weight);
  let [count, sum] = [1, sorted[0].weight];
  while (count < sorted.length && sum < share * total) sum += sorted[count++].weight;
  return sorted.slice(0, count);
}
