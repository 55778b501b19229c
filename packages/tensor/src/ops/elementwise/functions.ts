export { dropout } from "./dropout.ts";
export { elu, hardsigmoid, hardswish, hardtanh, leakyRelu, relu6 } from "./rectifiers.ts";
export { gelu, logsigmoid, mish, silu, softplus } from "./smooth.ts";
export { where } from "./where.ts";
