export function warn(message: string): void {
  console.warn(`kindling: ${message}`);
}
