// Each gives its tensor new values in place, and returns it.
export { constant, normal, ones, truncNormal, uniform, zeros } from "./basic.ts";
export {
  calculateGain,
  type KaimingOptions,
  kaimingNormal,
  kaimingUniform,
  type Nonlinearity,
  type XavierOptions,
  xavierNormal,
  xavierUniform,
} from "./scaled.ts";
export { dirac, eye, orthogonal, sparse } from "./structured.ts";
