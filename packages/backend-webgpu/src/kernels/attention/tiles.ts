import { LOWEST_FLOAT, type Matrices } from "@kindling/graph";
import { Point } from "../../wgsl/point.ts";
import { constant, fromBits, isNan, pinned, type Value } from "../../wgsl/scalar.ts";
import { type Block, FOUR, type Workgroup } from "./workgroup.ts";

/** WGSL may assume that there are no infinities, so this stands for the logit of a key that is hidden. */
export const LOWEST = `vec4(${constant(LOWEST_FLOAT, "f32").code})`;

const floats = (code: string): Value => ({ code, type: "f32", wide: true });

const MINUS_INFINITY_BITS = "vec4(0xff800000u)";

/**
 * `exp(logits - largest)`. A logit that is computed again may come out above the largest, so the difference is
 * clamped, which also keeps it where `exp` is accurate. A NaN is found on the bits, and stays.
 */
const RELATIVE_WEIGHTS = `fn relativeWeights(logits: vec4f, largest: vec4f) -> vec4f {
let difference = logits - largest;
let isNan = ${isNan(floats("difference"))};
let weights = exp(clamp(difference, vec4(-87.0), vec4f()));
return select(select(weights, vec4f(), difference < vec4(-87.0)), difference, isNan);
}`;

/** A tile of scores, whose rows are the workgroup's own. What takes `r` gives a vector for that row of a thread's block. */
export interface Tile {
  /** The first of the queries or keys that are its columns. */
  readonly first: string;
  /** Scaled and masked. */
  readonly logits: Block;
  weights(r: number, largest: string): string;
  /** From a row of matrices that have a column for each query. */
  ofQueries(r: number, matrices: Matrices, row: number): string;
  /** What dropout multiplies a weight by, after a `*`; or nothing. */
  dropout(r: number): string;
}

/** The query and the key of each element in one row of a block. Those past the end repeat the last. */
type Places = Record<"queries" | "keys", readonly string[]>;

/** Visits the tiles that the band reaches, but for those that the other masks hide wholly. */
export function forEachTile(group: Workgroup, body: (tile: Tile) => void): void {
  const { shader, kernel, ownsKeys, size } = group;
  const { query, key, bias, segments } = kernel.loads;
  const [own, other] = ownsKeys ? [key, query] : [query, key];
  const scale = shader.let("scale", `vec4(bitcast<f32>(${shader.number(kernel.scale)}))`);
  const band = kernel.band?.map((number) => shader.let("diagonal", `bitcast<i32>(${shader.number(number)})`));
  const placesFrom = (first: string, block: string, length: string): string[] =>
    FOUR.map((i) => shader.let("place", `min(${first} + ${block} * 4u + ${i}u, ${length} - 1u)`));
  const rows = placesFrom(group.first, group.row, group.lengthOf(own));
  shader.declare(RELATIVE_WEIGHTS);

  let [start, end] = ["0u", group.lengthOf(other)];
  if (band) {
    const [before, after] = ownsKeys ? [`- ${band[1]}`, `- ${band[0]}`] : [`+ ${band[0]}`, `+ ${band[1]}`];
    start = shader.let("start", `u32(max(i32(${group.first}) ${before}, 0))`);
    end = shader.let("end", `min(u32(max(i32(${group.first}) + ${size} ${after}, 0)), ${end})`);
  }
  shader.loop("first", start, end, size, (first) => {
    const columns = placesFrom(first, group.column, group.lengthOf(other));
    const isInside = shader.let("isInside", `${first} + ${group.column} * 4u + vec4u(0, 1, 2, 3) < vec4(${end})`);
    const places = rows.map((row): Places => {
      const repeated = FOUR.map(() => row);
      return ownsKeys ? { queries: columns, keys: repeated } : { queries: repeated, keys: columns };
    });
    const masks = places.map((each) => masksAt(group, each, isInside, band));
    const isSeen = bias || segments ? group.any(`any(${masks.map(({ visible }) => visible).join(" | ")})`) : undefined;
    shader.when([isSeen], () => {
      const logits = group.dots(own, other, first).map((scores, r) => {
        const { visible, added } = masks[r];
        const logit = pinned(floats(`fma(${scores}, ${scale}, ${added})`)).code;
        return shader.let("logits", `select(${LOWEST}, ${logit}, ${visible})`);
      });
      body({
        first,
        logits,
        weights: (r, largest) => `select(vec4f(), relativeWeights(${logits[r]}, ${largest}), ${masks[r].visible})`,
        ofQueries: (r, matrices, row) =>
          `bitcast<vec4f>(vec4(${places[r].queries.map((place) => group.element(matrices, `${row}u`, place))}))`,
        dropout: (r) => dropoutAt(group, places[r]),
      });
    });
  });
}

function masksAt(
  group: Workgroup,
  { queries, keys }: Places,
  isInside: string,
  band: readonly string[] | undefined,
): { visible: string; added: string } {
  const { shader } = group;
  const { bias, segments } = group.kernel.loads;
  const tests = [isInside];
  let added = "vec4f()";
  if (band) {
    const distance = shader.let("distance", `vec4i(vec4(${keys})) - vec4i(vec4(${queries}))`);
    tests.push(`(${distance} >= vec4(${band[0]}))`, `(${distance} <= vec4(${band[1]}))`);
  }
  if (segments) {
    const ids = [queries, keys].map((places) => `vec4(${places.map((place) => group.element(segments, "0u", place))})`);
    tests.push(`(${ids.join(" == ")})`);
  }
  if (bias) {
    const bits = shader.let("bias", `vec4(${FOUR.map((e) => group.element(bias, queries[e], keys[e]))})`);
    tests.push(`(${bits} != ${MINUS_INFINITY_BITS})`);
    added = `bitcast<vec4f>(select(${bits}, vec4u(), ${bits} == ${MINUS_INFINITY_BITS}))`;
  }
  return { visible: shader.let("visible", tests.join(" & ")), added };
}

function dropoutAt(group: Workgroup, { queries, keys }: Places): string {
  const { shader, kernel } = group;
  if (!kernel.dropout) return "";
  const { program, numbers } = kernel.dropout;
  const rows = `${group.index} * ${group.lengthOf(kernel.loads.query)} + vec4(${queries})`;
  const places = [rows, `vec4(${keys})`].map((bits) => fromBits(shader.let("places", bits), "i32", true));
  const body = { program, numbers: [-1, -1, ...numbers], loads: [], stores: [], indices: [], guards: [], sizes: [] };
  const inherited = (position: number): Value | undefined => {
    const instruction = program.instructions[position];
    return instruction.op === "number" ? places[instruction.ref] : undefined;
  };
  return ` * ${new Point(shader, body, { position: [], inherited }).value(program.results[0]).code}`;
}
