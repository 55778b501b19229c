import { t } from "@kindling/dispatch";
import { type Shape, sizeOf } from "@kindling/graph";
import { type DType, promoteTypes } from "../../core/dtype.ts";
import type { Tensor } from "../../core/tensor.ts";
import { op, tensorType } from "../op.ts";
import { assertMultipliable, MATMUL_OP } from "./arguments.ts";
import { type Equation, parseEquation } from "./equation.ts";
import { type Labels, product, UNLABELLED } from "./product.ts";

interface Term {
  readonly tensor: Tensor;
  readonly labels: Labels;
}

/**
 * Sums of products in Einstein's notation, such as `einsum("bhid,bhjd->bhij", [q, k])`. `...` stands for any number
 * of dimensions, and a letter repeated in one operand takes a diagonal. Without `->`, the result has the letters
 * that appear once, in alphabetical order. Operands are multiplied in pairs, chosen to keep the products small.
 */
export const einsum = op("einsum", {
  args: [t.string.arg("equation"), t.list(tensorType).arg("operands")],
  returns: tensorType,
  meta: MATMUL_OP,
}).implement((text, operands): Tensor => {
  const shapes = operands.map(({ shape }) => shape);
  const equation = parseEquation(text, shapes);
  const dtype = operands.map((operand) => operand.dtype).reduce(promoteTypes);
  const distinct = operands.map((tensor, i) => withDistinctLabels({ tensor, labels: equation.operands[i] }));
  const uses = countUses(distinct, equation);
  const terms = distinct.map((term) => sumUnshared(term, uses));
  if (terms.length === 1) return arranged(terms[0], equation);
  while (terms.length > 2) {
    const { first, second, labels } = cheapestPair(terms, equation);
    terms[first] = multiply(terms[first], terms[second], labels, equation, dtype);
    terms.splice(second, 1);
  }
  return multiply(terms[0], terms[1], equation.result, equation, dtype).tensor;
});

/** Takes the diagonals of repeated labels, and takes the labels off dimensions that broadcast. */
function withDistinctLabels({ tensor, labels }: Term): Term {
  const dim2 = labels.findIndex((label, dim) => labels.indexOf(label) !== dim);
  if (dim2 < 0) return { tensor, labels: labels.map((label, dim) => (tensor.shape[dim] === 1 ? UNLABELLED : label)) };
  const dim1 = labels.indexOf(labels[dim2]);
  return withDistinctLabels({
    tensor: tensor.diagonal({ dim1, dim2 }),
    labels: [...labels.filter((_, dim) => dim !== dim1 && dim !== dim2), labels[dim1]],
  });
}

/** How many of the terms and the result have each label. */
function countUses(terms: readonly Term[], { result }: Equation): Map<number, number> {
  const uses = new Map(result.map((label) => [label, 1]));
  for (const { labels } of terms) {
    for (const label of labels) if (label !== UNLABELLED) uses.set(label, (uses.get(label) ?? 0) + 1);
  }
  return uses;
}

function sumUnshared({ tensor, labels }: Term, uses: ReadonlyMap<number, number>): Term {
  const dim = labels.flatMap((label, at) => (uses.get(label) === 1 ? [at] : []));
  if (dim.length === 0) return { tensor, labels };
  return { tensor: tensor.sum({ dim }), labels: labels.filter((_, at) => !dim.includes(at)) };
}

/** The two terms whose product frees the most memory, with the labels that it must keep. */
function cheapestPair(terms: readonly Term[], equation: Equation): { first: number; second: number; labels: Labels } {
  const uses = countUses(terms, equation);
  const pairs = terms.flatMap((a, first) =>
    terms.slice(first + 1).map((b, further) => {
      const usesInPair = (label: number): number => Number(a.labels.includes(label)) + Number(b.labels.includes(label));
      const labels = [...new Set([...a.labels, ...b.labels])].filter((at) => (uses.get(at) ?? 0) > usesInPair(at));
      const growth = sizeOf(shapeOf(labels, equation)) - a.tensor.numel() - b.tensor.numel();
      return { first, second: first + 1 + further, labels, growth };
    }),
  );
  return pairs.reduce((best, pair) => (pair.growth < best.growth ? pair : best));
}

function multiply(a: Term, b: Term, labels: Labels, equation: Equation, dtype: DType): Term {
  const [left, right] = [a, b].map(({ tensor }) => (tensor.dtype === dtype ? tensor : tensor.to(dtype)));
  assertMultipliable(left, right);
  const pattern = { left: a.labels, right: b.labels, result: labels, shape: shapeOf(labels, equation) };
  return { tensor: product(left, right, pattern), labels };
}

/** A view of a term that has only the result's labels, in the result's order. */
function arranged({ tensor, labels }: Term, equation: Equation): Tensor {
  const place = (dim: number): number => equation.result.indexOf(labels[dim]);
  const dims = labels.map((_, dim) => dim).sort((a, b) => place(a) - place(b));
  return tensor.permute(dims).reshape(shapeOf(equation.result, equation));
}

function shapeOf(labels: Labels, { sizes }: Equation): Shape {
  return labels.map((label) => sizes.get(label) ?? 1);
}
