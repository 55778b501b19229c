import {
  type Access,
  type Affine,
  type Backend,
  type Body,
  buffersOf,
  type ContractKernel,
  FORMATS,
  type GroupKernel,
  type Kernel,
  type LoopKernel,
  type Plan,
  type Space,
  stagesOf,
} from "@kindling/graph";
import { checkProgram } from "./check-program.ts";
import { check, offsetsOver } from "./memory.ts";
import { isPerRow, partsOf, stepsOf } from "./parts.ts";

type Device = Pick<Backend, "limits" | "info">;

/** Throws unless the kernel keeps every promise of the IR that a backend's correctness may rest on. */
export function checkKernel(kernel: Kernel, plan: Plan, device: Device): void {
  checkBuffers(kernel, plan, device);
  if (kernel.kind === "group") {
    for (const member of kernel.members) checkKernel(member, plan, device);
    checkGroup(kernel);
  } else if (kernel.kind === "repeat") {
    for (const member of kernel.members) checkProgram(member);
    for (const step of stepsOf(kernel)) checkWritesOnce(writesOf(step), plan);
  } else if (kernel.kind === "custom") {
    const buffers = [kernel.output, ...kernel.inputs].map(({ buffer }) => buffer);
    check(new Set(buffers).size === buffers.length, "a custom kernel's buffers must be distinct");
    checkNumbers(kernel.numbers, plan);
  } else if (kernel.kind === "loop" || kernel.kind === "contract") {
    const operands = kernel.kind === "contract" ? [kernel.left, kernel.right] : [];
    checkAffines(kernel.sizes, [...operands, ...kernel.loads, ...kernel.stores, ...kernel.indices], plan);
    checkNumbers(kernel.numbers, plan);
    checkProgram(kernel);
    checkSpace(kernel);
    if (kernel.kind === "loop") checkLoop(kernel);
    else checkContraction(kernel, device);
    checkWritesOnce(partsOf(kernel).flatMap(writesOf), plan);
  } else if (kernel.kind !== "attention") {
    const { sizes, source, target } = kernel;
    const reads = kernel.kind === "scatter" ? [source, kernel.index] : [source];
    checkAffines(sizes, [...reads, target], plan);
    check(
      [...reads, target].every(({ format }) => !format),
      "a kernel along lines has elements of four bytes",
    );
    check(!shareBuffer(reads, [target]), "the target shares a buffer with what is read");
    const targetSizes = kernel.kind === "scatter" ? sizes.with(-1, kernel.targetLength) : sizes;
    checkWritesOnce([{ access: target, sizes: targetSizes }], plan);
  }
}

function checkBuffers(kernel: Kernel, plan: Plan, { limits }: Device): void {
  const { reads, writes } = buffersOf(kernel);
  const ids = [...new Set([...reads, ...writes])];
  check(kernel.kind === "group" || ids.length <= limits.maxBuffers, `${ids.length} buffers are too many`);
  for (const id of ids) check(id in plan.buffers, `the plan has no buffer ${id}`);
  const ranges = ids.map((id) => ({ id, ...plan.buffers[id] }));
  ranges.sort((a, b) => a.allocation - b.allocation || a.byteOffset - b.byteOffset);
  for (const [i, { id, allocation, byteOffset, bytes }] of ranges.entries()) {
    check(bytes > 0 && bytes % 4 === 0, `buffer ${id} has ${bytes} bytes`);
    check(byteOffset >= 0 && byteOffset % limits.alignment === 0, `buffer ${id} is not aligned`);
    const next = ranges[i + 1];
    check(next?.allocation !== allocation || next.byteOffset >= byteOffset + bytes, `buffer ${id} overlaps another`);
  }
}

function checkNumbers(positions: readonly number[], { numberCount }: Plan): void {
  for (const position of positions) check(position >= 0 && position < numberCount, `there is no number ${position}`);
}

function checkAffines(sizes: readonly number[], affines: readonly Omit<Access, "buffer">[], plan: Plan): void {
  check(sizes.length > 0 && sizes.every((size) => Number.isInteger(size) && size > 0), `bad sizes [${sizes}]`);
  for (const { offset, strides, shift } of affines) {
    const whole = [offset, ...strides].every(Number.isInteger);
    check(whole && strides.length === sizes.length, `bad offset ${offset} or strides [${strides}] for [${sizes}]`);
    if (shift !== undefined) checkNumbers([shift], plan);
  }
}

function checkSpace({ sizes, reduced, parts }: Space): void {
  check(reduced.length === sizes.length, "each axis must be reduced or not");
  if (!parts) return;
  const size = sizes[reduced.indexOf(true)];
  check(parts.count === Math.ceil(size / parts.length), `${parts.count} parts of ${parts.length} are not ${size}`);
}

function checkLoop(kernel: LoopKernel): void {
  const { program, loads, stores } = kernel;
  const { perPoint, storesPerPoint, passes } = stagesOf(kernel);
  check(!uses(kernel, "product"), "only a contraction has a product");
  check(!uses(kernel, "reduce") || kernel.reduced.includes(true), "a reduction needs a reduced axis");
  for (const [i, result] of program.results.entries()) {
    check(storesPerPoint[i] || !perPoint[result], `store ${i} is per row, but its value varies within a row`);
  }
  const gathered = program.instructions.flatMap((it) => (it.op === "gather" ? [loads[it.ref]] : []));
  check(!shareBuffer(gathered, stores), "a store shares a buffer with a gather");
  const moving = ({ strides }: Affine): string => `${strides.filter((_, axis) => kernel.sizes[axis] > 1)}`;
  for (const store of stores) {
    for (const load of loads.filter(({ buffer }) => buffer === store.buffer)) {
      const same = load.offset === store.offset && load.shift === store.shift && moving(load) === moving(store);
      check(same, `buffer ${store.buffer} is loaded and stored at different addresses`);
    }
  }
  if (passes <= 1) return;
  check(reducedLast(kernel), "several passes need the reduced axes last");
  check(!kernel.parts && !shareBuffer(loads, stores), "several passes allow neither parts nor an update in place");
}

function checkContraction(kernel: ContractKernel, { info }: Device): void {
  const { left, right, loads, stores, indices, reduced, program } = kernel;
  check(reducedLast(kernel), "a contraction's reduced axes come last");
  check(!uses(kernel, "reduce", "gather", "guard"), "an epilogue has no reduction, gather or guard");
  const outsideSum = [...loads, ...stores, ...indices].every((affine) => isPerRow(affine, reduced));
  check(outsideSum, "an epilogue moves along a reduced axis");
  check(!shareBuffer([left, right, ...loads], stores), "a contraction stores to a buffer that it reads");
  check(!kernel.float16 || info.float16, "the backend has no float16");
  const onlyProduct = program.results.every((result) => program.instructions[result].op === "product");
  check(!kernel.parts || onlyProduct, "with parts, the epilogue only stores the product");
}

function checkGroup({ members }: GroupKernel): void {
  check(members.length > 0, "a group is empty");
  const stridesOf = ({ loads, stores }: Body): string => `${[...loads, ...stores].map(({ strides }) => strides)}`;
  const readers = new Map<number, LoopKernel[]>();
  for (const member of members) {
    const accesses = [...member.loads, ...member.stores];
    check(member.sizes.length === 1 && !member.reduced[0], "a member of a group is a map with one axis");
    check(!uses(member, "gather", "guard", "index"), "a member of a group has no gather, guard or index");
    const plain = accesses.every(({ strides: [stride], shift }) => [0, 1].includes(stride) && shift === undefined);
    check(plain, "a member of a group has strides of 0 or 1, and no shift");
    check(member.program.key === members[0].program.key, "the members of a group share one program");
    check(stridesOf(member) === stridesOf(members[0]), "the members of a group have the same strides");
    for (const { buffer } of member.loads) readers.set(buffer, [...(readers.get(buffer) ?? []), member]);
  }
  for (const member of members) {
    const independent = member.stores.every(({ buffer }) => (readers.get(buffer) ?? []).every((it) => it === member));
    check(independent, "a member of a group reads what another writes");
  }
}

interface Write {
  readonly access: Access;
  readonly sizes: readonly number[];
}

function writesOf({ stores, sizes, reduced }: Space & Body): Write[] {
  const rowSizes = sizes.map((size, axis) => (reduced[axis] ? 1 : size));
  return stores.map((access) => ({ access, sizes: isPerRow(access, reduced) ? rowSizes : sizes }));
}

/** Writes with different shifts cannot be compared before a run. */
function checkWritesOnce(writes: readonly Write[], plan: Plan): void {
  const written = new Map<string, Uint8Array>();
  for (const { access, sizes } of writes) {
    const { buffer, offset, strides, shift, format = "i32" } = access;
    const width = FORMATS[format].bits / 8;
    const marks = written.get(`${buffer}+${shift}`) ?? new Uint8Array(plan.buffers[buffer].bytes);
    written.set(`${buffer}+${shift}`, marks);
    const steps = offsetsOver([...sizes.keys()], sizes, strides);
    for (let i = 0; i < steps.length; i++) {
      if (marks[width * (offset + steps[i])]) throw new Error(`two points store to one address of buffer ${buffer}`);
      marks[width * (offset + steps[i])] = 1;
    }
  }
}

function uses({ program }: Body, ...ops: string[]): boolean {
  return program.instructions.some(({ op }) => ops.includes(op));
}

function reducedLast({ reduced }: Space): boolean {
  return reduced.every((isReduced, axis) => isReduced || !reduced[axis - 1]);
}

function shareBuffer(reads: readonly Access[], writes: readonly Access[]): boolean {
  return reads.some((read) => writes.some((write) => write.buffer === read.buffer));
}
