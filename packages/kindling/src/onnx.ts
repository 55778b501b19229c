// Apart from the main entry, so that a page that does not use ONNX does not download it.
export * from "@kindling/onnx";
/** The same functions under one name, since `export` cannot be imported by its own. */
export * as onnx from "@kindling/onnx";
