/** What two single-threaded ranks measured on the cnn workload. Times are milliseconds. */
export interface Measured {
  readonly batch: number;
  /** Of all gradients. */
  readonly bytes: number;
  /** A step of `fit` in two independent processes, and on two ranks. */
  readonly alone: number;
  readonly together: number;
  /** All that a step gains on several ranks, apart from waiting for a slower one. */
  readonly exchange: number;
  /** An all-reduce of all gradients, and of one number. */
  readonly allReduce: number;
  readonly smallCall: number;
}

/** The share of two independent processes' rate that two ranks should reach. */
export const TARGET = 0.85;

const NETWORKS = [
  { name: "1 Gb/s, 100 µs", bytesPerMs: 125e3, latency: 0.1 },
  { name: "10 Gb/s, 30 µs", bytesPerMs: 125e4, latency: 0.03 },
  { name: "100 Gb/s, 2 µs", bytesPerMs: 125e5, latency: 0.002 },
];
type Network = (typeof NETWORKS)[number];

/** A step makes six collective calls. Each has a check before it, and the all-reduce of the gradients two phases. */
const PHASES = 13;

/** The milliseconds of an exchange among `ranks` machines: the measured work, and the time on the wire. */
export function estimateExchange({ exchange, bytes }: Measured, ranks: number, network: Network): number {
  const sent = (2 * bytes * (ranks - 1)) / ranks;
  return exchange + sent / network.bytesPerMs + PHASES * Math.log2(ranks) * network.latency;
}

/** The two tables of docs/distributed.md. */
export function formatReport(measured: Measured): string {
  const { batch, bytes, alone, together, exchange, allReduce, smallCall } = measured;
  const rate = (step: number): string => `${Math.round((2000 * batch) / step)} images/s, ${step.toFixed(1)} ms a step`;
  const percent = (share: number): string => `${Math.round(100 * share)}%`;
  const estimate = (network: Network, ranks: number): string => {
    const time = estimateExchange(measured, ranks, network);
    return `${time.toFixed(1)} ms, ${percent(alone / (alone + time))}`;
  };
  return [
    "| Measured | |",
    "|---|---|",
    `| Two independent processes | ${rate(alone)} |`,
    `| Two ranks | ${rate(together)}: ${percent(alone / together)} |`,
    `| One exchange, with its copies and small calls | ${exchange.toFixed(2)} ms |`,
    `| Its all-reduce of ${(bytes / 1e6).toFixed(2)} MB | ${allReduce.toFixed(2)} ms |`,
    `| An all-reduce of one number | ${smallCall.toFixed(3)} ms |`,
    "",
    "| Estimated exchange and efficiency | 8 ranks | 64 ranks |",
    "|---|---|---|",
    ...NETWORKS.map((each: Network): string => `| ${each.name} | ${estimate(each, 8)} | ${estimate(each, 64)} |`),
  ].join("\n");
}
