import { type Layout, type Shape, sameNumbers, sizeOf } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import { isGradEnabled } from "../../../autograd/modes.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { assemble, type Piece } from "../../../primitives/assemble.ts";
import { filled, orderOf, viewOf } from "../../../primitives/copy.ts";
import { dimsFrom, part } from "../views.ts";
import { product, type Target } from "./product.ts";
import { maskedSoftmax, recomputeWeights, type SoftmaxSettings, withDropout } from "./weights.ts";
import { type Operands, operandGradients, resultTarget, scoresOf } from "./whole.ts";

/** While either side of the score matrix is this short, it grows only linearly with the other. */
const SHORT_CONTEXT = 512;
const MOST_SCORES_AT_ONCE = 2 ** 25;
const SCORES_PER_BLOCK = 2 ** 21;
/** Fewer queries would make the matrix products inefficient. */
const SMALLEST_BLOCK = 128;

export interface BlockSettings extends SoftmaxSettings {
  readonly blockSize: number;
}

/** How many queries to take at a time, for scores of the given shape. */
export function blockSizeFor(shape: Shape): number {
  const [queries, keys] = shape.slice(-2);
  const count = sizeOf(shape);
  if (Math.min(queries, keys) <= SHORT_CONTEXT && count <= MOST_SCORES_AT_ONCE) return queries;
  return SMALLEST_BLOCK * Math.max(1, Math.floor((SCORES_PER_BLOCK * queries) / count / SMALLEST_BLOCK));
}

/** Attention that holds the scores of one block of queries at a time, and computes them again for the gradient. */
export const attendInBlocks = differentiable<Operands, BlockSettings>({
  name: "attention",
  forward: (operands, blocking, { save }) => {
    const blocks = blocksOf(operands, blocking).map(({ operands: own, settings }) => {
      const { weights, ...rows } = maskedSoftmax(scoresOf(own, settings), own[3], settings);
      return { ...rows, result: product([withDropout(weights, settings), own[2]], resultTarget(own, settings)) };
    });
    const joined = (name: keyof (typeof blocks)[number], target: Target): Tensor =>
      assemble(
        target,
        blocks.map((block, i) => pieceAt(i * blocking.blockSize, block[name])),
      );
    const perRow = { shape: blocking.shape.with(-1, 1) };
    const result = joined("result", resultTarget(operands, blocking));
    save(...operands, result, joined("max", perRow), joined("inverseTotal", perRow));
    return result;
  },
  backward: (grad, { saved: [query, key, value, mask, result, max, inverseTotal], attributes: blocking, needs }) => {
    const operands: Operands = [query, key, value, mask];
    // A graph for second derivatives keeps every score anyway.
    if (isGradEnabled()) return operandGradients(grad, operands, blocking, needs);

    // For each query, the mean under its weights of their gradients.
    const baseline = grad.mul(result).sum({ dim: -1, keepdim: true });
    let totals: (Tensor | false)[] = operands.map(() => false);
    for (const { operands: own, settings, rowsOf, firstRows } of blocksOf(operands, blocking).reverse()) {
      const rows = { max: rowsOf(max), inverseTotal: rowsOf(inverseTotal) };
      const weights = recomputeWeights(scoresOf(own, settings), own[3], settings, rows);
      const throughSoftmax = (ofWeights: Tensor): Tensor => ofWeights.sub(rowsOf(baseline)).mul(weights);
      totals = operandGradients(rowsOf(grad), own, settings, needs, weights, throughSoftmax).map(
        (share, i) => share && accumulated(totals[i], operands[i] as Tensor, firstRows[i], share),
      );
    }
    return totals;
  },
});

interface QueryBlock {
  /** The parts that the block's queries use. Under a causal mask, later keys are left out. */
  readonly operands: Operands;
  /** The row of each whole operand at which its part starts. */
  readonly firstRows: readonly number[];
  readonly settings: SoftmaxSettings;
  /** The block's rows of a tensor that has one for each query. */
  readonly rowsOf: (tensor: Tensor) => Tensor;
}

function blocksOf([query, key, value, mask]: Operands, blocking: BlockSettings): QueryBlock[] {
  const { shape, blockSize, band } = blocking;
  const [queries, keys] = shape.slice(-2);
  const rowDim = shape.length - 2;
  return dimsFrom(0, Math.ceil(queries / blockSize)).map((index): QueryBlock => {
    const firstQuery = index * blockSize;
    const end = Math.min(firstQuery + blockSize, queries);
    const visible = band ? Math.min(end + band.highest, keys) : keys;
    const rowsOf = (tensor: Tensor): Tensor => part(tensor, rowDim, firstQuery, end - firstQuery);
    const isMaskShared = mask?.shape[rowDim] === 1;
    const ownMask = mask && part(isMaskShared ? mask : rowsOf(mask), rowDim + 1, 0, Math.min(visible, mask.size(-1)));
    return {
      operands: [rowsOf(query), part(key, rowDim, 0, visible), part(value, rowDim, 0, visible), ownMask],
      firstRows: [firstQuery, 0, 0, isMaskShared ? 0 : firstQuery],
      settings: { ...blocking, firstQuery },
      rowsOf,
    };
  });
}

function pieceAt(firstRow: number, source: Tensor): Piece {
  const region = ({ strides, offset }: Layout): Layout => ({
    shape: source.shape,
    strides,
    offset: offset + firstRow * strides[strides.length - 2],
  });
  return { source, region };
}

/** Adds one block's share to the gradient of an operand. */
function accumulated(total: Tensor | false, operand: Tensor, firstRow: number, share: Tensor): Tensor {
  if (sameNumbers(share.shape, operand.shape)) return total ? total.add(share) : share;
  const piece = pieceAt(firstRow, share);
  if (!total) return assemble(filled(operand.shape, 0, "float32", operand.device, orderOf(operand)), [piece]);
  return assemble(total, [{ ...piece, source: viewOf(total, piece.region(total.view)).add(share) }]);
}
