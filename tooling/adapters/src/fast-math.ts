// WGSL lets a driver fuse a multiplication into an addition, and assume that no float is NaN or infinite. The software
// adapters do neither, so this does both for them, wherever it can see the chance in a shader's text.

const DEFINITION = /^let (\w+): (f32|vec4<f32>|bool|vec4<bool>) = (.*);$/;
const OPERAND = String.raw`(\w+|vec4\(\w+\))`;
const ARITHMETIC = new RegExp(`^${OPERAND} ([-+*]) ${OPERAND}$`);
const COMPARISON = new RegExp(String.raw`\(\(${OPERAND}\) (==|!=|<|<=) \(${OPERAND}\)\)`);
const NAN_TEST = /\(\(bitcast<\S+>\(\S+\) & \S+\(0x7fffffffu\)\) > (vec4)?\S+\(0x7f800000u\)\)/g;
const INFINITY = /^bitcast<f32>\(0x([7f])f800000u/;

/** `a * b + c`, with what rounding took from the product and from the sum put back. Dekker's halves multiply exactly. */
function fusedFor(type: string, bits: string, name: string): string {
  const high = (x: string): string => `bitcast<${type}>(bitcast<${bits}>(${x}) & ${bits}(0xfffff000u))`;
  return `fn ${name}(a: ${type}, b: ${type}, c: ${type}) -> ${type} {
let ah = ${high("a")}; let bh = ${high("b")}; let p = a * b;
let lost = ((ah * bh - p) + ah * (b - bh) + (a - ah) * bh) + (a - ah) * (b - bh);
let sum = p + c; let fromC = sum - p; let rest = lost + ((p - (sum - fromC)) + (c - fromC));
return select(sum, sum + rest, abs(rest) > ${type}());
}`;
}

const FUSED = `${fusedFor("f32", "u32", "fast_math_1")}\n${fusedFor("vec4f", "vec4u", "fast_math_4")}`;

/** A shader as a driver with fast math may compile it. */
export function withFastMath(code: string): string {
  const products = new Map<string, [string, string]>();
  const infinities = new Map<string, number>();
  const bare = (operand: string): string => operand.replace(/^vec4\((\w+)\)$/, "$1");

  const fuse = (name: string, isWide: boolean, value: string): string => {
    const infinity = INFINITY.exec(value);
    if (infinity) infinities.set(name, infinity[1] === "7" ? Infinity : -Infinity);
    const [, a, op, b] = ARITHMETIC.exec(value) ?? [];
    if (op === "*") products.set(name, [a, b]);
    if (op !== "+" && op !== "-") return value;
    const call = isWide ? "fast_math_4" : "fast_math_1";
    const [first, second, sign] = [products.get(a), products.get(b), op === "-" ? "-" : ""];
    if (first) return `${call}(${first}, ${sign}${b})`;
    return second ? `${call}(${sign}${second}, ${a})` : value;
  };
  const assumeFinite = (type: string, comparison: string, a: string, op: string, b: string): string => {
    const [x, y] = [a, b].map((operand) => infinities.get(bare(operand)) ?? 0);
    return x === 0 && y === 0 ? comparison : `${type}(${op === "!=" || (op !== "==" && x < y)})`;
  };

  const lines = code.split("\n").map((line: string): string => {
    const [, name, type, value] = DEFINITION.exec(line) ?? [];
    if (!name) return line;
    const rewritten = type.includes("f32")
      ? fuse(name, type !== "f32", value)
      : value.replace(COMPARISON, (whole, a, op, b) => assumeFinite(type, whole, a, op, b));
    return `let ${name}: ${type} = ${rewritten};`;
  });
  return `${lines.join("\n").replace(NAN_TEST, (_, wide) => (wide ? "vec4(false)" : "false"))}\n${FUSED}`;
}

interface Compiler {
  createShaderModule(descriptor: { code: string }): unknown;
}

/** Makes a `GPUDevice` pass every shader from now on through `rewrite`. */
export function rewriteShaders(device: object, rewrite: (code: string) => string): void {
  const compiler = device as Compiler;
  const create = compiler.createShaderModule.bind(device);
  compiler.createShaderModule = (descriptor: { code: string }): unknown =>
    create({ ...descriptor, code: rewrite(descriptor.code) });
}
