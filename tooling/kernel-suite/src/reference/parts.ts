import type { Access, Affine, ContractKernel, LoopKernel, RepeatKernel } from "@kindling/graph";

export function isPerRow({ strides }: Affine, reduced: readonly boolean[]): boolean {
  return strides.every((stride, axis) => stride === 0 || !reduced[axis]);
}

/** Each of a kernel's parts, as a kernel without parts. */
export function partsOf<K extends LoopKernel | ContractKernel>(kernel: K): K[] {
  const { parts, sizes, reduced } = kernel;
  if (!parts) return [kernel];
  const axis = reduced.indexOf(true);
  return Array.from({ length: parts.count }, (_, part) => {
    const start = part * parts.length;
    const advance = <A extends Affine>(affine: A): A => ({
      ...affine,
      offset: affine.offset + start * affine.strides[axis],
    });
    const advanceStore = (store: Access): Access =>
      isPerRow(store, reduced) ? { ...store, offset: store.offset + part * parts.stride } : advance(store);
    return {
      ...kernel,
      ...(kernel.kind === "contract" && { left: advance(kernel.left), right: advance(kernel.right) }),
      parts: undefined,
      sizes: sizes.with(axis, Math.min(parts.length, sizes[axis] - start)),
      loads: kernel.loads.map(advance),
      indices: kernel.indices.map(advance),
      stores: kernel.stores.map(advanceStore),
    };
  });
}

/** The kernels that a repeat runs, in order. */
export function stepsOf({ members }: RepeatKernel): (LoopKernel | ContractKernel)[] {
  const [count] = members[0].sizes;
  const at = (step: number): (LoopKernel | ContractKernel)[] => {
    const advance = (access: Access): Access => ({ ...access, offset: access.offset + step * access.strides[0] });
    return members.map((member) => ({
      ...member,
      ...(member.kind === "contract" && { left: advance(member.left), right: advance(member.right) }),
      sizes: member.sizes.with(0, 1),
      loads: member.loads.map(advance),
      stores: member.stores.map(advance),
    }));
  };
  return Array.from({ length: count }, (_, step) => at(step)).flat();
}
