import { spawnSync } from "node:child_process";

/** Runs an installer's step, and ends the process with advice if it fails. */
export function run([command, ...args]: string[], advice: string): void {
  console.log(`$ ${command} ${args.join(" ")}`);
  const { status, error } = spawnSync(command, args, { stdio: "inherit" });
  if (status === 0) return;
  console.error(`${command} failed (${error?.message ?? `status ${status}`}). ${advice}`);
  process.exit(1);
}

export function aptInstall(...packages: string[]): void {
  const apt = [...(process.getuid?.() === 0 ? [] : ["sudo"]), "apt-get"];
  const advice = `Install ${packages.join(", ")} with your package manager, then retry.`;
  run([...apt, "update"], advice);
  run([...apt, "install", "-y", "--no-install-recommends", ...packages], advice);
}
