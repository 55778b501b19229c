import type { Role } from "@kindling/tensor";

/** ONNX does not say which initialisers train. Kindling's own files do, in each one's `docString`. */
export const ROLE_NOTES: Readonly<Record<Role, string>> = {
  parameter: "kindling:parameter",
  buffer: "kindling:buffer",
};
