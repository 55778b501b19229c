/** The architecture: what each published package may import of the others. */
export interface Rule {
  imports: readonly string[];
  /** Allowed only in files that the package's library entry points do not load. */
  commandImports?: readonly string[];
  /** A core package has no outside run-time dependency, except the optional ones named here. */
  core?: { optional?: readonly string[]; optionalPeers?: readonly string[] };
  /** Brings `tensor` along. Every other package that imports it takes the user's copy, as a peer. */
  installsTensor?: boolean;
  /** Not even the files of one folder import each other in a cycle. */
  noFileCycles?: boolean;
  /** Has no browser entry. */
  nodeOnly?: boolean;
}

const BACKENDS = ["backend-cpu", "backend-webgpu"];
const LIBRARIES = ["nn", "optim", "metrics", "data", "io"];

/** By folder name under packages/. */
export const RULES: Readonly<Record<string, Rule>> = {
  dispatch: { imports: [], core: {} },
  graph: { imports: [], core: {} },
  "backend-cpu": { imports: ["graph"], core: { optional: ["koffi"] } },
  "backend-webgpu": { imports: ["graph"], core: { optionalPeers: ["webgpu"] } },
  tensor: { imports: ["dispatch", "graph"], core: {} },
  nn: { imports: ["tensor"], core: {} },
  optim: { imports: ["tensor"], core: {} },
  metrics: { imports: ["tensor"], core: {} },
  data: { imports: ["tensor"] },
  io: { imports: ["tensor"] },
  trainer: { imports: ["tensor", ...LIBRARIES], noFileCycles: true },
  models: { imports: ["tensor", "nn", "data", "io"] },
  onnx: { imports: ["tensor", "nn", "io"] },
  opperf: { imports: ["tensor"], commandImports: BACKENDS },
  "distributed-mpi": { imports: ["tensor"], nodeOnly: true },
  kindling: {
    imports: ["dispatch", "graph", ...BACKENDS, "tensor", ...LIBRARIES, "trainer", "models", "onnx", "opperf"],
    installsTensor: true,
  },
};
