import { type Tensor, vectorNorm, withPrecision } from "@kindling/tensor";
import { formula, is, show } from "@kindling/tensor/internal";
import type { Cohort } from "../core/cohort.ts";
import { type OptimizerSpec, type ParamGroupOptions, type Params, tensorsOf } from "../core/groups.ts";
import { Optimizer } from "../core/optimizer.ts";
import { average, COMMON_RULES, type CommonOptions } from "./formulas.ts";

export interface MuonOptions extends CommonOptions {
  momentum?: number;
  nesterov?: boolean;
  /** Of the polynomial that each Newton-Schulz step applies to the singular values. */
  nsCoefficients?: readonly [number, number, number];
  nsSteps?: number;
  /** The least norm that an update is divided by. */
  eps?: number;
  /** How the rate follows a matrix's shape. With `"match_rms_adamw"`, AdamW's `lr` and `weightDecay` suit it. */
  adjustLrFn?: "original" | "match_rms_adamw" | null;
}

const SPEC: OptimizerSpec<MuonOptions> = {
  name: "Muon",
  defaults: {
    lr: 1e-3,
    weightDecay: 0.1,
    momentum: 0.95,
    nesterov: true,
    nsCoefficients: [3.4445, -4.775, 2.0315],
    nsSteps: 5,
    eps: 1e-7,
    adjustLrFn: null,
    maximize: false,
  },
  rules: {
    ...COMMON_RULES,
    momentum: is.nonNegative,
    nsCoefficients: is.listOf(is.finite, 3),
    nsSteps: is.whole(0, 99),
    eps: is.nonNegative,
    adjustLrFn: is.oneOf("original", "match_rms_adamw", null),
  },
  state: ["momentum_buffer"],
};

const descend = formula("optim.shrinkAndDescend", (parameter, kept, update, rate) =>
  parameter.mul(kept).sub(update.mul(rate)),
);

/** Steps along the momentum of each matrix, made nearly orthogonal. Give other parameters to an optimizer such as AdamW. */
export class Muon extends Optimizer<MuonOptions> {
  constructor(params: Params<MuonOptions>, options: MuonOptions = {}) {
    super(params, options, SPEC);
  }

  override addParamGroup(group: ParamGroupOptions<MuonOptions>): void {
    const where = `Muon, group ${this.paramGroups.length}`;
    const params = tensorsOf(where, group.params);
    const stray = params.findIndex(({ ndim }) => ndim !== 2);
    if (stray >= 0) {
      throw new TypeError(
        `${where}: parameter ${stray}, of shape ${show(params[stray].shape)}, is not a matrix. Give it to another optimizer, such as AdamW.`,
      );
    }
    super.addParamGroup({ ...group, params });
  }

  protected update(cohort: Cohort, options: Required<MuonOptions>): void {
    const { lr, weightDecay, momentum, nesterov, adjustLrFn, maximize } = options;
    for (const member of cohort.members) {
      const grad = maximize ? member.grad.neg() : member.grad;
      const mean = member.state("momentum_buffer");
      cohort.write(mean, average(mean, grad, 1 - momentum));
      const update = withPrecision("float32", () =>
        orthogonalized(nesterov ? grad.lerp(mean, momentum) : mean, options),
      );
      const [rows, columns] = grad.shape;
      const gain =
        adjustLrFn === "match_rms_adamw"
          ? 0.2 * Math.sqrt(Math.max(rows, columns))
          : Math.sqrt(Math.max(1, rows / columns));
      cohort.write(member.parameter, descend(member.parameter, 1 - lr * weightDecay, update, lr * gain));
    }
  }
}

/** Every result is rounded to bfloat16, as in PyTorch: the steps magnify that too much to leave it out. */
function orthogonalized(matrix: Tensor, { nsCoefficients: [a, b, c], nsSteps, eps }: Required<MuonOptions>): Tensor {
  const isTall = matrix.size(0) > matrix.size(1);
  let x = (isTall ? matrix.t() : matrix).to("bfloat16");
  x = x.div(vectorNorm(x).clamp(eps));
  for (let step = 0; step < nsSteps; step++) {
    const gram = x.matmul(x.t());
    x = x.addmm(gram.addmm(gram, gram, { beta: b, alpha: c }), x, { beta: a });
  }
  return (isTall ? x.t() : x).to("float32");
}
