export { exportModel as export, type SaveOptions, save } from "./export/export.ts";
export type { ExampleInputs, ExportOptions } from "./export/subject.ts";
export { type LoadOptions, load } from "./import/load.ts";
export type { OnnxModel } from "./import/model.ts";
