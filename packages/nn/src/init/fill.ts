import { compile, noGrad, Tensor } from "@kindling/tensor";
import { isHalf, show } from "@kindling/tensor/internal";

/** Assigns `value()` to `target`, in one plan that leaves nothing else behind. */
export function fill(target: Tensor, value: () => Tensor): Tensor {
  const rounded = (made: Tensor): Tensor => (isHalf(target.dtype) ? made.to(target.dtype) : made);
  return compile(() => noGrad(() => target.assign(rounded(value()))))();
}

/** Throws unless `target` is a tensor with between `least` and `most` dimensions. */
export function assertRank(name: string, target: Tensor, least = 0, most = Infinity): void {
  if (!(target instanceof Tensor)) throw new TypeError(`${name}: expected a tensor, not ${show(target)}`);
  if (target.ndim >= least && target.ndim <= most) return;
  const range = most === Infinity ? `at least ${least}` : least === most ? least : `${least} to ${most}`;
  throw new RangeError(`${name}: the tensor must have ${range} dimensions, but its shape is ${show(target.shape)}`);
}
