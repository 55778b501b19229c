import { ceilDiv, range } from "../integers.ts";
import type { AccessorKind } from "./narrow.ts";
import { accessorName, type Launch } from "./shader.ts";

/** The most parameters that a dispatch can be given, in bytes. */
export const PARAM_BYTES = 16384;

/** The words that open every dispatch's parameters. A gated one does nothing once a guard has failed. The fourth is 0. */
export const Header = { firstGroup: 0, isGated: 1, members: 2, run: 2, words: 4 } as const;

/** Module-scope names carry a prefix, since a custom kernel shares the module. */
export const ENTRY_POINT = "kindling_main";

export const Binding = { params: 0, faultRecord: 1, gate: 2, firstSlab: 3 } as const;

/** How a slab is typed, and how each accessor reaches address `i` in it. */
interface SlabView {
  readonly element: string;
  readonly accessors: Partial<Record<AccessorKind, (slab: string) => string>>;
}

const VECTORS: SlabView = {
  element: "vec4u",
  accessors: {
    load: (slab: string): string => `return ${slab}[i >> 2u][i & 3u];`,
    load4: (slab: string): string => `return ${slab}[i >> 2u];`,
    store4: (slab: string): string => `${slab}[i >> 2u] = bits;`,
  },
};

/**
 * A write to one component of a vector may rewrite all four, and so race with its neighbours. Arrays of four have
 * no such rule, and still show the driver adjacent, aligned accesses that it can merge.
 */
const WORDS: SlabView = {
  element: "array<u32, 4>",
  accessors: {
    load: VECTORS.accessors.load,
    load4: (slab: string): string => `let q = &${slab}[i >> 2u]; return vec4u(${range(4).map((e) => `(*q)[${e}]`)});`,
    store: (slab: string): string => `${slab}[i >> 2u][i & 3u] = bits;`,
    store4: (slab: string): string =>
      [`let q = &${slab}[i >> 2u];`, ...range(4).map((e) => `(*q)[${e}] = bits[${e}];`)].join(" "),
  },
};

const ATOMICS: SlabView = {
  element: "atomic<u32>",
  accessors: {
    load: (slab: string): string => `return atomicLoad(&${slab}[i]);`,
    load4: (slab: string): string => `return vec4u(${range(4).map((e) => `atomicLoad(&${slab}[i + ${e}u])`)});`,
    store: (slab: string): string => `atomicStore(&${slab}[i], bits);`,
    store4: (slab: string): string =>
      range(4)
        .map((e) => `atomicStore(&${slab}[i + ${e}u], bits[${e}]);`)
        .join(" "),
    add: (slab: string): string => `atomicAdd(&${slab}[i], bits);`,
    xor: (slab: string): string => `atomicXor(&${slab}[i], bits);`,
  },
};

const SIGNATURES: Record<AccessorKind, string> = {
  load: "(i: u32) -> u32",
  load4: "(i: u32) -> vec4u",
  store: "(i: u32, bits: u32)",
  store4: "(i: u32, bits: vec4u)",
  add: "(i: u32, bits: u32)",
  xor: "(i: u32, bits: u32)",
};

/** Keeps the first failed guard: whether there is one, then its run, site, value and detail. */
export const REPORT_FAULT = `@group(0) @binding(${Binding.faultRecord}) var<storage, read_write> faultRecord: array<atomic<u32>>;
fn reportFault(site: u32, value: i32, detail: i32) {
if (atomicExchange(&faultRecord[0], 1u) != 0u) { return; }
atomicStore(&faultRecord[1], kindling_params[0][${Header.run}]);
atomicStore(&faultRecord[2], site);
atomicStore(&faultRecord[3], bitcast<u32>(value));
atomicStore(&faultRecord[4], bitcast<u32>(detail));
}`;

/**
 * The whole module for a launch. Slabs are bound whole, and writable bindings may not overlap, so buffers in one slab
 * share a binding: `bindings[slot]` says which, or which several in turn.
 */
export function link(launch: Launch, bindings: readonly (readonly number[])[], slabBytes: number): string {
  const uses = (kind: AccessorKind): boolean => launch.accessors.some((accessor) => accessor.kind === kind);
  const view = uses("add") || uses("xor") ? ATOMICS : uses("store") ? WORDS : VECTORS;
  const reach = (kind: AccessorKind, [slab, ...later]: readonly number[]): string | undefined => {
    const here = view.accessors[kind]?.(`kindling_slab${slab}`);
    const words = `${slabBytes / 4}u`;
    return later.length > 0
      ? `if (i < ${words}) { ${here} } else { let i = i - ${words}; ${reach(kind, later)} }`
      : here;
  };
  const vectors = launch.shareable ? PARAM_BYTES / 16 : 1 + ceilDiv(launch.params.length, 4);
  return [
    launch.declarations,
    `@group(0) @binding(${Binding.params}) var<uniform> kindling_params: array<vec4u, ${vectors}>;`,
    `@group(0) @binding(${Binding.gate}) var<uniform> kindling_gate: vec4u;`,
    ...[...new Set(bindings.flat())].map(
      (slab) =>
        `@group(0) @binding(${Binding.firstSlab + slab}) var<storage, read_write> kindling_slab${slab}: array<${view.element}>;`,
    ),
    ...launch.accessors.map(
      ({ kind, slot }) => `fn ${accessorName(kind, slot)}${SIGNATURES[kind]} { ${reach(kind, bindings[slot])} }`,
    ),
    entryPoint(launch),
  ].join("\n");
}

const SUBGROUP_THREAD = `@builtin(subgroup_id) subgroup: u32, @builtin(subgroup_size) subgroupSize: u32,
@builtin(subgroup_invocation_id) subgroupThread: u32) {
let thread = subgroup * subgroupSize + subgroupThread;`;

function entryPoint(launch: Launch): string {
  return `@compute @workgroup_size(${launch.threads}) fn ${ENTRY_POINT}(@builtin(workgroup_id) grid: vec3u,
${launch.subgroups ? SUBGROUP_THREAD : "@builtin(local_invocation_index) thread: u32) {"}
if (kindling_params[0][${Header.isGated}] != 0u && kindling_gate.x != 0u) { return; }
let dispatched = kindling_params[0][${Header.firstGroup}] + grid.x;
${launch.shareable ? findMember(ceilDiv(launch.params.length, 4)) : "let group = dispatched;"}
${launch.body}
}`;
}

/** In a shared dispatch the members' parameters follow each other, each opening with its first workgroup. */
function findMember(vectors: number): string {
  return `var low = 0u;
var high = kindling_params[0][${Header.members}];
while (high - low > 1u) {
let middle = (low + high) / 2u;
if (kindling_params[1u + middle * ${vectors}u].x <= dispatched) { low = middle; } else { high = middle; }
}
let member = 1u + low * ${vectors}u;
let group = dispatched - kindling_params[member].x;`;
}
