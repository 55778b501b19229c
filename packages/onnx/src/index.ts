export { exportModel as export, type SaveOptions, save } from "./export/export.ts";
export type { ExampleInputs, ExportOptions } from "./export/subject.ts";
