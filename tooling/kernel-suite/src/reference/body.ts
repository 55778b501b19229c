import { type Access, type Affine, type Body, type Instruction, identityOf, type Space } from "@kindling/graph";
import {
  axesWhere,
  check,
  checkAddress,
  codesOf,
  countOver,
  type Machine,
  offsetsOver,
  originOf,
  type Words,
  wordsOf,
} from "./memory.ts";
import { CASTS, combiner, SCALAR_FUNCTIONS, type ScalarFunction, unfusedMultiplyAdd } from "./scalar.ts";

/** Roughly how many points each instruction is run on at a time. A block always holds whole rows. */
const BLOCK = 4096;

/** Some rows of a kernel. Each instruction has a value at every point of them, row after row. */
interface Block {
  readonly body: Body;
  readonly machine: Machine;
  readonly values: readonly Words[];
  readonly points: number;
  readonly rowLength: number;
  readonly products: Float32Array | undefined;
  /** The affine's value at each point, valid until the next call. */
  positions(affine: Affine): Int32Array;
}

/** Runs a program over a space. `products` has a contraction's sum for each point. */
export function runBody(kernel: Space & Body, machine: Machine, products?: Float32Array): void {
  const { sizes, reduced, program } = kernel;
  const [outer, inner] = [axesWhere(reduced, false), axesWhere(reduced, true)];
  const [rows, rowLength] = [countOver(outer, sizes), countOver(inner, sizes)];
  const blockRows = Math.min(rows, Math.ceil(BLOCK / rowLength));
  const bytes = blockRows * rowLength * 4;
  const registers = new ArrayBuffer(bytes * (program.instructions.length + 1));
  const scratch = new Int32Array(registers, 0, bytes / 4);
  const values = program.instructions.map((_, i) => wordsOf(registers, (i + 1) * bytes, bytes));
  const tables = new Map<Affine, Int32Array[]>();

  for (let first = 0; first < rows; first += blockRows) {
    const end = Math.min(rows, first + blockRows);
    const positions = (affine: Affine): Int32Array => {
      const table = tables.get(affine) ?? [outer, inner].map((axes) => offsetsOver(axes, sizes, affine.strides));
      tables.set(affine, table);
      const [ofRow, inRow] = table;
      const origin = originOf(affine, machine);
      for (let row = first, i = 0; row < end; row++) {
        for (let k = 0; k < rowLength; k++) scratch[i++] = origin + ofRow[row] + inRow[k];
      }
      return scratch;
    };
    const points = (end - first) * rowLength;
    const block = { body: kernel, machine, values, points, rowLength, positions, products: products?.subarray(first) };
    for (const [i, instruction] of program.instructions.entries()) evaluate(instruction, values[i], block);
    for (const [i, result] of program.results.entries()) store(kernel.stores[i], values[result].i32, block);
  }
}

function evaluate(instruction: Instruction, result: Words, block: Block): void {
  const { body, machine, points, rowLength } = block;
  const { type, args } = instruction;
  const typeOfArg = body.program.instructions[args[0]]?.type;
  const [a, b, c] = args.map((arg) => block.values[arg]);
  const out = result[type];
  switch (instruction.op) {
    case "const":
      out.fill(instruction.value);
      break;
    case "number":
      result.i32.fill(machine.numbers.i32[body.numbers[instruction.ref]]);
      break;
    case "index":
      out.set(block.positions(body.indices[instruction.ref]));
      break;
    case "load":
    case "gather":
      load(body.loads[instruction.ref], a?.i32, result.i32, block);
      break;
    case "product":
      check(block.products !== undefined, "only a contraction has a product");
      out.set(block.products.subarray(0, points));
      break;
    case "guard":
      for (let i = 0; i < points; i++) {
        if (!a.bool[i]) machine.fault(body.guards[instruction.ref], b.i32[i], c.i32[i]);
        out[i] = a.bool[i] ? b.i32[i] : 0;
      }
      break;
    case "reduce": {
      const [combine, terms] = [combiner(instruction.reducer, type), a[type]];
      for (let start = 0; start < points; start += rowLength) {
        let total = identityOf(instruction.reducer, type);
        for (let i = start; i < start + rowLength; i++) total = combine(total, terms[i]);
        out.fill(total, start, start + rowLength);
      }
      break;
    }
    case "select":
      for (let i = 0; i < points; i++) result.i32[i] = a.bool[i] ? b.i32[i] : c.i32[i];
      break;
    case "bitcast":
      result.i32.set(a.i32);
      break;
    default: {
      const { op } = instruction;
      let compute: ScalarFunction | undefined = op === "cast" ? CASTS[type] : SCALAR_FUNCTIONS[typeOfArg][op];
      if (op === "fma" && !machine.fusedMultiplyAdd) compute = unfusedMultiplyAdd;
      check(compute !== undefined, `${op} does not take ${typeOfArg}`);
      const [x, y, z] = [a, b ?? a, c ?? a].map((words) => words[typeOfArg]);
      for (let i = 0; i < points; i++) out[i] = compute(x[i], y[i], z[i]);
    }
  }
  if (type === "bool") {
    for (let i = 0; i < points; i++) if (out[i] >>> 1) throw new Error(`${instruction.op} gave the bool ${out[i]}`);
  }
}

function load(access: Access, further: Int32Array | undefined, out: Int32Array, block: Block): void {
  const { machine, points } = block;
  const [data, positions] = [codesOf(access, machine), block.positions(access)];
  for (let i = 0; i < points; i++) {
    out[i] = data[checkAddress(positions[i] + (further ? further[i] : 0), access.buffer, data)];
  }
}

/** A per-row store writes its one value many times over. */
function store(access: Access, values: Int32Array, block: Block): void {
  const { machine, points } = block;
  const [data, positions] = [codesOf(access, machine), block.positions(access)];
  for (let i = 0; i < points; i++) {
    data[checkAddress(positions[i], access.buffer, data)] = values[i];
    if (data[positions[i]] !== values[i]) throw new Error(`the code ${values[i]} does not fit ${access.format}`);
  }
}
