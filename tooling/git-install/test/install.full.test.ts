import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";

const repository = fileURLToPath(new URL("../../..", import.meta.url));
const temporary = mkdtempSync(join(tmpdir(), "kindling-git-install-"));
const [clone, project, tools] = ["clone", "my-app", "tools"].map((name) => join(temporary, name));

// A user's shell: none of the variables that the test runner's package manager set but the registry, and no pnpm.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_(?!config_registry)|pnpm_|NODE_PATH|NODE_ENV)/.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  PATH: tools,
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
};
const run = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
const evaluate = (source: string) => {
  writeFileSync(join(project, "script.js"), source);
  return JSON.parse(run(project, "node", "script.js"));
};

function linkToolsExceptPnpm() {
  mkdirSync(tools);
  const folders = String(process.env.PATH).split(delimiter);
  const linked = new Set(["pnpm", "pnpx", "corepack"]);
  for (const folder of folders.filter((path) => existsSync(path) && !path.includes("node_modules"))) {
    for (const name of readdirSync(folder).filter((name) => !linked.has(name))) {
      symlinkSync(join(folder, name), join(tools, name));
      linked.add(name);
    }
  }
}

/** Commits the working tree as it stands, so that uncommitted changes are tested too. */
function cloneWorkingTree() {
  const files = run(repository, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((file) => file && existsSync(join(repository, file)))) {
    cpSync(join(repository, file), join(clone, file));
  }
  run(clone, "git", "init", "--quiet");
  run(clone, "git", "add", "--all");
  run(clone, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "-m", "Test");
}

beforeAll(() => {
  linkToolsExceptPnpm();
  expect(() => run(temporary, "pnpm", "--version")).toThrow("ENOENT");
  cloneWorkingTree();
  const [, firstCommands] = /```sh\n(.*?)^npx /ms.exec(readFileSync(join(clone, "README.md"), "utf8")) ?? [];
  run(clone, "sh", "-ec", `${firstCommands}npm pkg set type=module`);
  rmSync(clone, { recursive: true });
});

afterAll(() => rmSync(temporary, { recursive: true }));

test("it trains on the CPU, with products large enough for the worker threads, and exits", () => {
  const losses = evaluate(`
    import { compile, init, manualSeed, nn, optim, randint, randn } from "kindling";
    await init({ device: "cpu" });
    manualSeed(1);
    const model = new nn.Sequential(new nn.Linear(512, 512), new nn.ReLU(), new nn.Linear(512, 10));
    const optimizer = new optim.Adam(model.parameters(), { lr: 1e-3 });
    const [x, y] = [randn([256, 512]), randint(10, [256])];
    const step = compile(() => {
      optimizer.zeroGrad();
      const loss = nn.crossEntropy(model.forward(x), y);
      loss.backward();
      optimizer.step();
      return loss;
    });
    const losses = [];
    for (let i = 0; i < 30; i++) losses.push(await step().item());
    console.log(JSON.stringify(losses));`);
  expect(losses.at(-1)).toBeLessThan(losses[0] / 2);
});

test.runIf(process.arch === "x64" && process.platform === "linux")("it has machine code", () => {
  const source = `import { init } from "kindling"; console.log(JSON.stringify((await init({ device: "cpu" })).info));`;
  expect(evaluate(source).features.native).toEqual({ enabled: true });
});

test("its types are strict", () => {
  writeFileSync(
    join(project, "typed.ts"),
    `import { randn, type Tensor } from "kindling";
    const x: Tensor = randn([2, 3]);
    export const wrong: string = x;`,
  );
  const tsc = join(repository, "node_modules/typescript/bin/tsc");
  const compile = () => run(project, "node", tsc, "--strict", "--noEmit", "--module", "nodenext", "typed.ts");
  expect(compile).toThrow(
    expect.objectContaining({ stdout: expect.stringMatching(/^typed\.ts\(3,\d+\): error TS2322: [^\n]*\n$/) }),
  );
});

test("every package loads, with its outside dependencies, and sees the user's own webgpu", () => {
  const packages = join(project, "node_modules/kindling/dist/node_modules/@kindling");
  expect(readdirSync(packages)).toEqual(expect.arrayContaining(["backend-webgpu", "data", "io"]));
  const resolveFrom = (id: string, name: string) =>
    run(join(packages, id), "node", "--input-type=module", "-e", `console.log(import.meta.resolve("${name}"))`);
  for (const id of readdirSync(packages)) {
    const { dependencies = {} } = JSON.parse(readFileSync(join(packages, id, "package.json"), "utf8"));
    // Some, such as sharp with its binaries, are otherwise loaded only on first use.
    const imports = [`@kindling/${id}`, ...Object.keys(dependencies)].map((name) => `import "${name}";`);
    run(join(packages, id), "node", "--input-type=module", "-e", imports.join(""));
  }

  expect(() => resolveFrom("backend-webgpu", "webgpu")).toThrow("ERR_MODULE_NOT_FOUND");
  symlinkSync(join(repository, "packages/backend-webgpu/node_modules/webgpu"), join(project, "node_modules/webgpu"));
  expect(resolveFrom("backend-webgpu", "webgpu")).toContain("/webgpu/");
});

test("it has the commands that packages/kindling has", () => {
  const { bin } = JSON.parse(readFileSync(join(repository, "packages/kindling/package.json"), "utf8"));
  const command = join(project, "node_modules/.bin/kindling");
  expect(existsSync(command)).toBe(bin !== undefined);
  if (bin !== undefined) expect(run(project, command, "doctor")).toMatch(/simd/i);
});

test("it fine-tunes and predicts, by the command and by its functions", () => {
  const model = join(repository, "packages/models/test/architectures/fixtures/sentences");
  const data = ["--data", "tickets.csv", "--text", "body", "--label", "team"];
  const command = join(project, "node_modules/.bin/kindling");
  run(project, command, "finetune", "--model", model, ...data, "--epochs", "1", "--out", "tuned");
  const source = `import { predict } from "kindling/tasks"; console.log(JSON.stringify(await predict("tuned", ["a b"])));`;
  expect(evaluate(source)).toEqual([
    { label: expect.stringMatching(/^(account|billing|delivery)$/), score: expect.any(Number) },
  ]);
  expect(run(project, command, "export", "tuned", "--onnx", "tuned.onnx")).toContain("Wrote tuned.onnx");
});
