export { vectorNorm } from "./norm.ts";
