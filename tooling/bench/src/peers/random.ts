// Seeded inputs for the peers, made on the host.
let seed = 1;

function random(): number {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return (seed + 0.5) / 2 ** 32;
}

export function sizeOf(shape: number[]): number {
  return shape.reduce((a: number, b: number): number => a * b, 1);
}

export function uniform(shape: number[], bound: number): Float32Array<ArrayBuffer> {
  return new Float32Array(sizeOf(shape)).map((): number => (2 * random() - 1) * bound);
}

export function normal(shape: number[], std: number): Float32Array<ArrayBuffer> {
  return new Float32Array(sizeOf(shape)).map(
    (): number => std * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random()),
  );
}

export function integers(count: number, limit: number): Int32Array<ArrayBuffer> {
  return new Int32Array(count).map((): number => random() * limit);
}
