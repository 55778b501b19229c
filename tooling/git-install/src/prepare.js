// The root's `prepare` script. npm runs it when it installs this repository from git, and has to be given
// a built package. pnpm runs it on every install of the workspace, where there is nothing to do.
if (process.env.npm_execpath?.endsWith("npm-cli.js")) {
  const { tsImport } = await import("tsx/esm/api");
  await tsImport("./assemble.ts", import.meta.url);
}
