import { tensor, vectorNorm } from "@kindling/tensor";
import { unitLength } from "./norms.ts";
import { type Operators, operator } from "./operator.ts";

/** What scikit-learn's converter puts around a network. */
export const CLASSICAL: Operators = {
  "ai.onnx.ml.Scaler": operator(["tensor"], (node) => {
    const [offset, scale] = [node.floats("offset", [0]), node.floats("scale", [1])];
    return (x) => x.sub(tensor(offset, { device: x.device })).mul(tensor(scale, { device: x.device }));
  }),
  "ai.onnx.ml.Normalizer": operator(["tensor"], (node) => {
    const norm = node.choice("norm", "MAX", "L1", "L2");
    return (given) => {
      const x = given.to("float32");
      return unitLength(
        x,
        norm === "MAX" ? x.amax(-1, { keepdim: true }) : vectorNorm(x, norm === "L1" ? 1 : 2, -1, { keepdim: true }),
      );
    };
  }),
  "ai.onnx.ml.Binarizer": operator(["tensor"], (node) => {
    const threshold = node.float("threshold", 0);
    return (x) => x.gt(threshold).to(x.dtype);
  }),
  "ai.onnx.ml.ArrayFeatureExtractor": operator(
    ["tensor", "tensor"],
    () => (x, indices) => (x.ndim === 1 ? x.unsqueeze(0) : x).indexSelect(-1, indices.flatten()),
  ),
  // It would pair each column with its label. The columns stay a tensor, in the labels' order.
  "ai.onnx.ml.ZipMap": operator(["tensor"], (node) => {
    node.ints("classlabels_int64s", null);
    node.texts("classlabels_strings", []);
    return (x) => x;
  }),
};
