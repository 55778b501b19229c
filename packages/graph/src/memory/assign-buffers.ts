import type { Buffered } from "../flow/buffered.ts";
import { sameAccess, type Value } from "../flow/dataflow.ts";
import type { FusedKernel } from "../flow/fused-kernel.ts";
import { membersOf } from "../fuse/group.ts";
import { buffersOf, stagesOf } from "../ir/analysis.ts";
import { callOf, sharingKernels } from "../ir/call.ts";
import type { Access, Kernel, LoopKernel } from "../ir/kernel.ts";
import { countChecking } from "../schedule/checks-first.ts";

/** A buffer while values are given theirs. */
interface Buffer {
  readonly id: number;
  readonly input: number;
  /** The value that it holds last. */
  holder: Value;
  readonly first: number;
  last: number;
}

/**
 * Gives each value a buffer, which is that of a value that has just died wherever a kernel can work in place.
 * What a rollback needs stays whole until the last check.
 */
export function assignBuffers(kernels: readonly FusedKernel[], values: readonly Value[]): Buffered {
  const checkedAt = countChecking(kernels);
  const lastUse = values.map(() => -1);
  const uses = kernels.map(({ kernel }) => buffersOf(kernel));
  uses.forEach(({ reads, writes }, time) => {
    for (const value of reads.concat(writes)) lastUse[value] = time;
  });
  const reserved = new Set(values.flatMap(({ replaces }) => replaces?.input ?? []));

  const buffers: Buffer[] = [];
  const bufferOf = new Array<Buffer>(values.length);
  const open = (value: Value, first: number): Buffer => {
    const buffer = { id: buffers.length, input: value.input, holder: value, first, last: lastUse[value.id] };
    buffers.push(buffer);
    return buffer;
  };
  for (const value of values) if (value.input >= 0) bufferOf[value.id] = open(value, -1);

  kernels.forEach(({ kernel }, time) => {
    for (const id of uses[time].writes) {
      if (bufferOf[id]) continue;
      const value = values[id];
      const member = membersOf(kernel).find(({ stores }) => stores.some(({ buffer }) => buffer === id));
      const mayTake = ({ heir }: Value): boolean =>
        !heir || (time >= checkedAt && (heir.node === value.node || !value.survives));
      const isFree = ({ input, holder, last }: Buffer): boolean =>
        !holder.survives &&
        (input < 0 || mayTake(values[input])) &&
        holder.length === value.length &&
        holder.format === value.format &&
        (last < time || (last === time && member !== undefined && canOverwrite(uses[time], member, id, holder.id)));
      // State keeps its address, so its buffer is only for its successor, or a copy that this makes needless.
      const operands = (member?.loads ?? [])
        .map(({ buffer }) => bufferOf[buffer])
        .filter(({ input }) => !reserved.has(input) || isPlainCopy(kernel));
      const reused = (value.replaces ? [bufferOf[value.replaces.id], ...operands] : operands).find(isFree);
      if (reused) Object.assign(reused, { holder: value, last: lastUse[id] });
      bufferOf[id] = reused ?? open(value, time);
    }
  });

  const shared = sharingKernels();
  return {
    calls: kernels
      .map(({ kernel, nodes }, time) => {
        const call = callOf(kernel, (value) => bufferOf[value].id);
        return { ...call, kernel: shared(call.kernel), nodes: nodes.toSorted((a, b) => a - b), time };
      })
      .filter(({ kernel }) => !isPlainCopy(kernel) || kernel.loads[0].buffer !== kernel.stores[0].buffer),
    buffers: buffers.map(({ input, holder: { format, survives, node }, first, last }) => {
      return { format, input, node: survives ? node : -1, first, last, isLate: first >= checkedAt };
    }),
    lengths: buffers.map(({ holder }) => holder.length),
  };
}

/** Whether the kernel that uses these values reads `victim` only where, and just before, `member` writes `value`. */
function canOverwrite(
  { reads, writes }: ReturnType<typeof buffersOf>,
  member: LoopKernel,
  value: number,
  victim: number,
): boolean {
  const isVictim = ({ buffer }: Access): boolean => buffer === victim;
  if (writes.includes(victim) || countOf(victim, reads) > member.loads.filter(isVictim).length) return false;
  const position = member.stores.findIndex(({ buffer }) => buffer === value);
  if (member.reduced.includes(true)) {
    const { passes, storesPerPoint } = stagesOf(member);
    if (passes > 1 || !storesPerPoint[position]) return false;
  }
  const place = { ...member.stores[position], buffer: victim };
  return member.program.instructions.every((instruction) => {
    if (instruction.op !== "load" && instruction.op !== "gather") return true;
    const load = member.loads[instruction.ref];
    return !isVictim(load) || (instruction.op === "load" && sameAccess(load, place));
  });
}

function countOf(value: number, all: readonly number[]): number {
  let count = 0;
  for (let at = all.indexOf(value); at >= 0; at = all.indexOf(value, at + 1)) count++;
  return count;
}

function isPlainCopy(kernel: Kernel): kernel is LoopKernel {
  if (kernel.kind !== "loop" || kernel.stores.length !== 1) return false;
  const { instructions } = kernel.program;
  return instructions.length === 1 && instructions[0].op === "load";
}
