/** Whether tests that need a tool can run. If it is missing, this says what is skipped, or throws when `CI` is set. */
export function canTest(subject: string, isInstalled: boolean, missing: string): boolean {
  if (isInstalled) return true;
  if (process.env.CI) throw new Error(missing);
  // Test runners hide the console of a file whose tests are all skipped.
  process.stderr.write(`Skipping ${subject} tests. ${missing}\n`);
  return false;
}
