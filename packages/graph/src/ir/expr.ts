import type { ScalarOp, ScalarType } from "./scalar-ops.ts";

/** A plain number takes the type of the expression it is combined with. */
export type ExprLike = Expr | number;

/** What a failed guard says, given the two integers that the kernel reported. */
export type FaultMessage = (value: number, detail: number) => string;

export type ExprNode =
  | { readonly op: ScalarOp }
  | { readonly op: "const"; readonly value: number }
  /** The function's n-th argument. */
  | { readonly op: "arg"; readonly index: number }
  /** The n-th argument, read `args[0]` elements further on in its storage. */
  | { readonly op: "gather"; readonly index: number }
  | { readonly op: "guard"; readonly message: FaultMessage };

/** An immutable scalar expression: what a pointwise op computes for one element, on any backend. */
export class Expr {
  /** @internal */
  readonly node: ExprNode;
  /** @internal */
  readonly args: readonly Expr[];
  readonly type: ScalarType;

  /** @internal */
  constructor(node: ExprNode, type: ScalarType, args: readonly Expr[] = []) {
    this.node = node;
    this.type = type;
    this.args = args;
  }

  static constant(value: number, type: ScalarType = "f32"): Expr {
    if (type !== "f32" && !Number.isInteger(value)) throw new TypeError(`${value} is not a constant of type ${type}`);
    const stored = type === "f32" ? Math.fround(value) : type === "i32" ? value | 0 : Number(value !== 0);
    return new Expr({ op: "const", value: stored }, type);
  }

  add(other: ExprLike): Expr {
    return this.#apply("add", NUMERIC, other);
  }
  sub(other: ExprLike): Expr {
    return this.#apply("sub", NUMERIC, other);
  }
  mul(other: ExprLike): Expr {
    return this.#apply("mul", NUMERIC, other);
  }
  /** Integers truncate toward zero. */
  div(other: ExprLike): Expr {
    return this.#apply("div", NUMERIC, other);
  }
  min(other: ExprLike): Expr {
    return this.#apply("min", NUMERIC, other);
  }
  max(other: ExprLike): Expr {
    return this.#apply("max", NUMERIC, other);
  }
  neg(): Expr {
    return this.#apply("neg", NUMERIC);
  }
  abs(): Expr {
    return this.#apply("abs", NUMERIC);
  }
  /** `this * factor + addend`. */
  fma(factor: ExprLike, addend: ExprLike): Expr {
    return this.#apply("fma", FLOAT, factor, addend);
  }
  reciprocal(): Expr {
    return Expr.constant(1).div(this);
  }
  sqrt(): Expr {
    return this.#apply("sqrt", FLOAT);
  }
  floor(): Expr {
    return this.#apply("floor", FLOAT);
  }
  ceil(): Expr {
    return this.#apply("ceil", FLOAT);
  }
  trunc(): Expr {
    return this.#apply("trunc", FLOAT);
  }
  /** Halves go to the even neighbour. */
  round(): Expr {
    return this.#apply("round", FLOAT);
  }

  exp(): Expr {
    return this.#apply("exp", FLOAT);
  }
  expm1(): Expr {
    return this.#apply("expm1", FLOAT);
  }
  sigmoid(): Expr {
    return this.#apply("sigmoid", FLOAT);
  }
  log(): Expr {
    return this.#apply("log", FLOAT);
  }
  log1p(): Expr {
    return this.#apply("log1p", FLOAT);
  }
  tanh(): Expr {
    return this.#apply("tanh", FLOAT);
  }
  erf(): Expr {
    return this.#apply("erf", FLOAT);
  }
  sin(): Expr {
    return this.#apply("sin", FLOAT);
  }
  cos(): Expr {
    return this.#apply("cos", FLOAT);
  }
  tan(): Expr {
    return this.#apply("tan", FLOAT);
  }
  atan(): Expr {
    return this.#apply("atan", FLOAT);
  }
  atan2(x: ExprLike): Expr {
    return this.#apply("atan2", FLOAT, x);
  }
  pow(exponent: ExprLike): Expr {
    return this.#apply("pow", FLOAT, exponent);
  }
  /** The remainder with the sign of `this`, like JavaScript's `%`. */
  fmod(divisor: ExprLike): Expr {
    return this.type === "i32" ? this.sub(this.div(divisor).mul(divisor)) : this.#apply("fmod", FLOAT, divisor);
  }

  and(other: ExprLike): Expr {
    return this.#apply("and", BITS, other);
  }
  or(other: ExprLike): Expr {
    return this.#apply("or", BITS, other);
  }
  xor(other: ExprLike): Expr {
    return this.#apply("xor", BITS, other);
  }
  not(): Expr {
    return this.#apply("not", BITS);
  }
  shl(bits: number): Expr {
    return this.#apply("shl", INTEGER, bits & 31);
  }
  shr(bits: number): Expr {
    return this.#apply("shr", INTEGER, bits & 31);
  }
  ushr(bits: number): Expr {
    return this.#apply("ushr", INTEGER, bits & 31);
  }

  eq(other: ExprLike): Expr {
    return this.#compare("eq", other);
  }
  ne(other: ExprLike): Expr {
    return this.#compare("ne", other);
  }
  lt(other: ExprLike): Expr {
    return this.#compare("lt", other);
  }
  le(other: ExprLike): Expr {
    return this.#compare("le", other);
  }
  gt(other: ExprLike): Expr {
    return lift(other, this.type).lt(this);
  }
  ge(other: ExprLike): Expr {
    return lift(other, this.type).le(this);
  }
  isNan(): Expr {
    return this.type === "f32" ? new Expr({ op: "isNan" }, "bool", [this]) : Expr.constant(0, "bool");
  }

  /** `this ? ifTrue : ifFalse`. Both sides are evaluated. Two plain numbers give a float. */
  select(ifTrue: ExprLike, ifFalse: ExprLike): Expr {
    const type = ifTrue instanceof Expr ? ifTrue.type : ifFalse instanceof Expr ? ifFalse.type : "f32";
    return new Expr({ op: "select" }, type, [lift(this, "bool"), lift(ifTrue, type), lift(ifFalse, type)]);
  }

  cast(type: ScalarType): Expr {
    return type === this.type ? this : new Expr({ op: "cast" }, type, [this]);
  }

  /** The same 32 bits as the other of `f32` and `i32`. */
  bitcast(): Expr {
    this.#require("bitcast", NUMERIC);
    return new Expr({ op: "bitcast" }, this.type === "f32" ? "i32" : "f32", [this]);
  }

  /** This argument's element `offset` places further on in its storage. The offset must stay in range. */
  gather(offset: Expr): Expr {
    if (this.node.op !== "arg") throw new TypeError("gather reads an argument, not a computed value");
    return new Expr({ op: "gather", index: this.node.index }, this.type, [lift(offset, "i32")]);
  }

  /** This integer where `ok` holds. Elsewhere it is 0, and the run fails with `message(this, detail)`. */
  guard(ok: Expr, message: FaultMessage, detail: ExprLike = 0): Expr {
    return new Expr({ op: "guard", message }, "i32", [lift(ok, "bool"), lift(this, "i32"), lift(detail, "i32")]);
  }

  #apply(op: ScalarOp, types: readonly ScalarType[], ...others: ExprLike[]): Expr {
    this.#require(op, types);
    return new Expr({ op }, this.type, [this, ...others.map((other) => lift(other, this.type))]);
  }

  #compare(op: ScalarOp, other: ExprLike): Expr {
    const right = lift(other, this.type);
    return new Expr({ op }, "bool", this.type === "bool" ? [this.cast("i32"), right.cast("i32")] : [this, right]);
  }

  #require(op: ScalarOp, types: readonly ScalarType[]): void {
    if (!types.includes(this.type)) throw new TypeError(`${op} takes ${types.join(" or ")}, not ${this.type}`);
  }
}

const FLOAT: readonly ScalarType[] = ["f32"];
const INTEGER: readonly ScalarType[] = ["i32"];
const NUMERIC: readonly ScalarType[] = ["f32", "i32"];
const BITS: readonly ScalarType[] = ["i32", "bool"];

function lift(value: ExprLike, type: ScalarType): Expr {
  if (typeof value === "number") return Expr.constant(value, type);
  if (value.type !== type) throw new TypeError(`expected an expression of type ${type}, not ${value.type}; use cast()`);
  return value;
}
