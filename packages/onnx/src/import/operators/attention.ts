import { arange, cat, pad, rotaryEmbedding, scaledDotProductAttention, type Tensor, where } from "@kindling/tensor";
import type { Node } from "../node.ts";
import { type Operators, operator } from "./operator.ts";

/** How far from its own place a query sees. A negative number sets no limit. */
interface Reach {
  readonly left: number;
  readonly right: number;
}

/** `[batch, length, heads * features]` becomes `[batch, heads, length, features]`, which stays as it is. */
function byHeads(x: Tensor, heads: number | null): Tensor {
  if (x.ndim === 4) return x;
  if (!heads) throw new Error("an input of 3 dimensions needs the number of its heads");
  return x.unflatten(2, [heads, x.size(2) / heads]).transpose(1, 2);
}

function shapedLike(input: Tensor, result: Tensor): Tensor {
  return input.ndim === 4 ? result : result.transpose(1, 2).flatten(2);
}

/** A mask as what it adds to the scores. From opset 24 on, a short one hides the keys after it and does not broadcast. */
function additive(mask: Tensor, keyCount: number, opset: number): Tensor {
  const added = mask.dtype === "bool" ? where(mask, 0, -Infinity) : mask;
  return opset < 24 ? added : pad(added, [0, keyCount - added.size(-1)], { value: -Infinity });
}

/** What to add to the scores, if anything. The first query lies at `offset` among the keys. */
function biasOf(
  query: Tensor,
  keyCount: number,
  offset: number,
  reach: Reach,
  mask?: Tensor,
  lengths?: Tensor,
): Tensor | null {
  const { device } = query;
  const [keys, ends] = [arange(keyCount, { device }), lengths?.reshape([-1, 1, 1, 1])];
  const places = arange(query.size(2), { device })
    .unsqueeze(1)
    .add(ends?.sub(query.size(2)) ?? offset);
  const allowed = [
    ends && keys.lt(ends),
    reach.left >= 0 && keys.ge(places.sub(reach.left)),
    reach.right >= 0 && keys.le(places.add(reach.right)),
  ];
  let bias = mask ?? null;
  for (const each of allowed) if (each) bias = where(each, bias ?? 0, -Infinity);
  return bias;
}

/** Attention in steps: its result, and the scores at each of the four stages that the operator can give. */
function inStages(
  query: Tensor,
  key: Tensor,
  value: Tensor,
  bias: Tensor | null,
  scale: number,
  cap: number,
): [Tensor, Tensor[]] {
  const [keys, values] = [key, value].map((x) => x.repeatInterleave(query.size(1) / x.size(1), 1));
  const scores = query.matmul(keys.transpose(2, 3)).mul(scale);
  const capped = cap > 0 ? scores.div(cap).tanh().mul(cap) : scores;
  const biased = capped.add(bias ?? 0);
  // A query that sees no key gives zeros.
  const isBlind = biased.amax(-1, { keepdim: true }).eq(-Infinity);
  const weights = where(isBlind, 0, where(isBlind, 0, biased).softmax(-1));
  return [weights.matmul(values), [scores, capped, biased, weights]];
}

function reachOf(node: Node): Reach {
  const [left, right] = [node.int("left_window_size", -1), node.int("right_window_size", -1)];
  return { left, right: node.flag("is_causal") ? 0 : right };
}

export const ATTENTION: Operators = {
  Attention: operator(
    ["tensor", "tensor", "tensor", "tensor?", "tensor?", "tensor?", "tensor?"],
    (node) => {
      const [queryHeads, keyHeads, reach] = [
        node.int("q_num_heads", null),
        node.int("kv_num_heads", null),
        reachOf(node),
      ];
      const [scale, cap, stage] = [
        node.float("scale", null),
        node.float("softcap", 0),
        node.choice("qk_matmul_output_mode", 0, 1, 2, 3),
      ];
      // Like all floats, those of any of these types are computed as float32.
      node.choice("softmax_precision", 1, 10, 11, 16);
      return (q, k, v, mask, pastKey, pastValue, lengths) => {
        const after = (past: Tensor | undefined, x: Tensor): Tensor =>
          past ? cat([past, byHeads(x, keyHeads)], 2) : byHeads(x, keyHeads);
        const [query, key, value] = [byHeads(q, queryHeads), after(pastKey, k), after(pastValue, v)];
        const isPlain = !mask && !pastKey && !lengths && reach.left < 0 && reach.right <= 0;
        const isFused = cap <= 0 && !node.outputs[3];
        const added = mask && additive(mask, key.size(2), node.opset);
        const bias =
          isPlain && isFused ? null : biasOf(query, key.size(2), pastKey?.size(2) ?? 0, reach, added, lengths);
        const options = { scale, enableGqa: query.size(1) !== key.size(1), isCausal: isPlain && reach.right === 0 };
        const [result, stages] = isFused
          ? [scaledDotProductAttention(query, key, value, bias, options), []]
          : inStages(query, key, value, bias, scale ?? query.size(3) ** -0.5, cap);
        return [shapedLike(q, result), key, value, stages[stage]];
      };
    },
    4,
  ),
  RotaryEmbedding: operator(["tensor", "tensor", "tensor", "tensor?"], (node) => {
    const [heads, turned, interleaved] = [
      node.int("num_heads", null),
      node.int("rotary_embedding_dim", 0),
      node.flag("interleaved"),
    ];
    return (input, cosines, sines, positions) => {
      const x = byHeads(input, heads);
      const [cos, sin] = [cosines, sines].map((table) =>
        (positions ? table.at(positions) : table).narrow(-1, 0, (turned || x.size(3)) / 2).unsqueeze(1),
      );
      return shapedLike(input, rotaryEmbedding(x, cos, sin, { interleaved }));
    };
  }),
};
