import type { Shape } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import type { Labels } from "./product.ts";

/** An einsum equation that has been checked against its operands. */
export interface Equation {
  readonly operands: readonly Labels[];
  readonly result: Labels;
  readonly sizes: ReadonlyMap<number, number>;
}

const ELLIPSIS = "...";
/** A letter's label is its character code. Those of an ellipsis count up from here, from its last dimension back. */
const LAST_OF_ELLIPSIS = 128;

export function parseEquation(equation: string, shapes: readonly Shape[]): Equation {
  const [inputs, output, ...extra] = equation.replace(/\s/g, "").split("->");
  if (extra.length > 0) throw opError(`the equation "${equation}" has more than one "->"`);
  const terms = inputs.split(",");
  if (terms.length !== shapes.length) {
    throw opError(`the equation "${equation}" is for ${terms.length} operands, but there are ${shapes.length}`);
  }
  const operands = terms.map((term, i) => operandLabels(term, shapes[i], i));
  const sizes = sizesOfLabels(operands, shapes);
  const ellipsisRank = [...sizes.keys()].filter((label) => label >= LAST_OF_ELLIPSIS).length;
  const result = labelsOf(output ?? implicitOutput(operands.flat()), ellipsisRank);
  result.forEach((label, dim) => {
    if (!sizes.has(label)) throw opError(`the result of "${equation}" has ${nameOf(label)}, which no operand has`);
    if (result.indexOf(label) !== dim) throw opError(`the result of "${equation}" has ${nameOf(label)} twice`);
  });
  return { operands, result, sizes };
}

function operandLabels(term: string, shape: Shape, position: number): Labels {
  const letters = term.replace(ELLIPSIS, "").length;
  const labels = labelsOf(term, Math.max(shape.length - letters, 0));
  if (labels.length === shape.length) return labels;
  throw opError(`"${term}" names ${letters} dimensions, but operands[${position}] has shape ${formatShape(shape)}`);
}

function labelsOf(term: string, ellipsisRank: number): Labels {
  const match = /^([a-zA-Z]*)(?:\.\.\.([a-zA-Z]*))?$/.exec(term);
  if (!match) throw opError(`"${term}" may only hold the letters a to z and A to Z, and one "..."`);
  const [, before, after] = match;
  const codes = (letters: string): number[] => Array.from(letters, (letter) => letter.charCodeAt(0));
  if (after === undefined) return codes(before);
  const ellipsis = Array.from({ length: ellipsisRank }, (_, dim) => LAST_OF_ELLIPSIS + ellipsisRank - 1 - dim);
  return [...codes(before), ...ellipsis, ...codes(after)];
}

/** The ellipsis, then in alphabetical order the letters that appear once. */
function implicitOutput(labels: Labels): string {
  const once = labels.filter(
    (label) => label < LAST_OF_ELLIPSIS && labels.indexOf(label) === labels.lastIndexOf(label),
  );
  return ELLIPSIS + String.fromCharCode(...once.sort((a, b) => a - b));
}

function sizesOfLabels(operands: readonly Labels[], shapes: readonly Shape[]): Map<number, number> {
  const sizes = new Map<number, number>();
  operands.forEach((labels, i) => {
    labels.forEach((label, dim) => {
      const [size, known, first] = [shapes[i][dim], sizes.get(label) ?? 1, shapes[i][labels.indexOf(label)]];
      if (size !== first || (size !== known && size !== 1 && known !== 1)) {
        const found = `size ${size} in operands[${i}] of shape ${formatShape(shapes[i])}`;
        throw opError(`${nameOf(label)} has ${found}, but size ${size === first ? known : first} before that`);
      }
      sizes.set(label, size === 1 ? known : size);
    });
  });
  return sizes;
}

function nameOf(label: number): string {
  return label < LAST_OF_ELLIPSIS ? `"${String.fromCharCode(label)}"` : `a dimension of "${ELLIPSIS}"`;
}
