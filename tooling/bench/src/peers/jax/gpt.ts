import { nn, numpy as np } from "@jax-js/jax";
import type { Sizes } from "../../workloads.ts";
import { type Affine, affine, constant, type Dense, ids, linear, type Model, randn } from "./layers.ts";

type Block = { norm1: Affine; qkv: Dense; project: Dense; norm2: Affine; up: Dense; down: Dense };
type Params = { table: np.Array; positions: np.Array; blocks: Block[]; norm: Affine };

function dense(inputs: number, outputs: number): Dense {
  return { w: randn([inputs, outputs], 0.02), b: constant([outputs], 0) };
}

function blockParams(width: number): Block {
  return {
    norm1: affine([width]),
    qkv: dense(width, 3 * width),
    project: dense(width, width),
    norm2: affine([width]),
    up: dense(width, 4 * width),
    down: dense(4 * width, width),
  };
}

function layerNorm({ gain, bias }: Affine, x: np.Array): np.Array {
  return nn.standardize(x, -1).mul(gain).add(bias);
}

export function gpt({ layers, width, heads, context, vocab, batch }: Sizes["gpt"]): Model<Params> {
  const toHeads = (x: np.Array): np.Array => x.reshape([batch, context, heads, width / heads]);
  const block = (x: np.Array, { norm1, qkv, project, norm2, up, down }: Block): np.Array => {
    const [q, k, v] = np.split(linear(qkv, layerNorm(norm1, x.ref)), 3, 1).map(toHeads);
    const mixed = x.add(linear(project, nn.dotProductAttention(q, k, v, { isCausal: true }).reshape([-1, width])));
    return mixed.ref.add(linear(down, nn.gelu(linear(up, layerNorm(norm2, mixed)))));
  };
  return {
    params: {
      table: randn([vocab, width], 0.02),
      positions: randn([context, width], 0.02),
      blocks: Array.from({ length: layers }, (): Block => blockParams(width)),
      norm: affine([width]),
    },
    stats: [],
    forward(
      { table, positions, blocks, norm }: Params,
      stats: np.Array[][],
      tokens: np.Array,
    ): [np.Array, np.Array[][]] {
      // With np.take this step fails to compile ("scatter input is not imm").
      const embedded = np.dot(nn.oneHot(tokens, vocab), table.ref);
      const x = blocks.reduce(block, embedded.reshape([batch, context, width]).add(positions).reshape([-1, width]));
      return [np.dot(layerNorm(norm, x), table.transpose()), stats];
    },
    x: ids(batch * context, vocab),
    y: ids(batch * context, vocab),
  };
}
