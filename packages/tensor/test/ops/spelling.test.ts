import "../setup.ts";
import { expect, test } from "vitest";
import { arange, cat, compile, listOps, oneHot, stack, type Tensor, tensor, vectorNorm } from "../../src/index.ts";
import { read } from "./samples.ts";

const x = arange(6, { dtype: "float32" }).sin().reshape([1, 2, 3]);
const picture = (result: Tensor | Tensor[]) => [result].flat().map((part) => [part.shape, read(part)]);

test.each<[string, () => [Tensor | Tensor[], Tensor | Tensor[]]]>([
  ["softmax", () => [x.softmax(-1), x.softmax({ dim: -1 })]],
  ["logSoftmax", () => [x.logSoftmax(1), x.logSoftmax({ dim: 1 })]],
  ["sum", () => [x.sum(1, { keepdim: true }), x.sum({ dim: 1, keepdim: true })]],
  ["mean", () => [x.mean([0, -1]), x.mean({ dim: [0, -1] })]],
  ["var", () => [x.var(-1, { correction: 0 }), x.var({ dim: -1, correction: 0 })]],
  ["argmax", () => [x.argmax(1), x.argmax({ dim: 1 })]],
  ["max", () => [x.max(1), x.max({ dim: 1 })]],
  ["topk", () => [x.topk(1, 1), x.topk(1, { dim: 1 })]],
  ["vectorNorm", () => [vectorNorm(x, 1, 2), vectorNorm(x, { ord: 1, dim: 2 })]],
  ["cat", () => [cat([x, x], 1), cat([x, x], { dim: 1 })]],
  ["stack", () => [stack([x, x], -1), stack([x, x], { dim: -1 })]],
  ["split", () => [x.split(1, 2), x.split(1, { dim: 2 })]],
  ["squeeze", () => [x.unsqueeze(3).squeeze(0), x.unsqueeze(3).squeeze({ dim: 0 })]],
  ["flatten", () => [x.flatten(0, 1).flatten(1), x.flatten({ endDim: 1 })]],
  ["clamp", () => [x.clamp(0, 0.5), x.clamp({ min: 0, max: 0.5 })]],
  ["triu", () => [x.triu(1), x.triu({ diagonal: 1 })]],
  ["repeatInterleave", () => [x.repeatInterleave(2, 1), x.repeatInterleave(2, { dim: 1 })]],
])("%s takes PyTorch's leading options by position", (_, both) => {
  const [byPosition, byName] = both();
  expect(picture(byPosition)).toEqual(picture(byName));
});

test("numClasses by position makes oneHot synchronous", () => {
  const encoded = compile(() => oneHot(tensor([1], { dtype: "int32" }), 3))();
  expect(read(encoded)).toEqual([0, 1, 0]);
});

test("every method with a dim takes it by position", () => {
  const byNameOnly = listOps().filter(
    ({ name, signature }) => name in x && signature.options.has("dim") && !signature.positional.includes("dim"),
  );
  expect(byNameOnly.map(({ name }) => name)).toEqual([]);
});

test("any other option given by position is refused with the signature", () => {
  expect(() => x.sum(1, true)).toThrow(/^sum: too many arguments, ending in true. The signature is .*keepdim: boolean/);
  expect(() => x.reshape(2, 3)).toThrow("The signature is reshape(input: Tensor, shape: integer[])");
  expect(() => x.softmax()).toThrow("softmax: the option dim is required");
});

test("JavaScript's operators are refused, but a tensor can be shown in a template", () => {
  const loss = tensor(2) as unknown as number;
  for (const use of [() => loss + 1, () => loss * 2, () => loss > 1]) expect(use).toThrow("operators do not work");
  expect(`${loss}`).toBe("tensor(2)");
});
