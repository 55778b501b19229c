/** How many samples a class may have in a part above or below its exact share. */
const SLACK = 2;

/** For each class, how many of its samples go to each part. Both lists of sizes have the same sum. */
export function shareOut(classSizes: readonly number[], partSizes: readonly number[]): number[][] {
  const lacking = [...partSizes];
  const shares = classSizes.map((size) => {
    // Sharing out by what the parts still lack makes their final sizes exact.
    const counts = apportion(size, lacking);
    for (const [part, count] of counts.entries()) lacking[part] -= count;
    return counts;
  });

  // Many small classes all round the same way, which the last ones have made up for. So those swap places with them.
  const total = partSizes.reduce((sum, size) => sum + size, 0);
  const excess = (of: number, part: number): number => shares[of][part] - (classSizes[of] * partSizes[part]) / total;
  const nextPartner = partSizes.map(() => partSizes.map(() => shares.length - 1));
  for (let skewed = shares.length - 1; skewed >= 0; ) {
    const excesses = partSizes.map((_, part) => excess(skewed, part));
    const [from, to] = [Math.max, Math.min].map((extreme) => excesses.indexOf(extreme(...excesses)));
    if (Math.max(excesses[from], -excesses[to]) <= SLACK || nextPartner[from][to] < 0) {
      skewed--;
      continue;
    }
    const partner = nextPartner[from][to];
    // No class gives up its last sample in the largest part, which is the one that trains.
    const isLast = shares[partner][to] === 1 && partSizes[to] === Math.max(...partSizes);
    if (excess(partner, from) >= 0 || excess(partner, to) <= 0 || isLast) {
      nextPartner[from][to]--;
      continue;
    }
    shares[skewed][from]--;
    shares[skewed][to]++;
    shares[partner][to]--;
    shares[partner][from]++;
  }
  return shares;
}

/** Whole shares of `total` in proportion to `weights`. What is left over goes to the largest remainders. */
export function apportion(total: number, weights: readonly number[]): number[] {
  const sum = weights.reduce((all, weight) => all + weight, 0);
  const exact = weights.map((weight) => (total * weight) / sum);
  const shares = exact.map(Math.floor);
  const leftOver = total - shares.reduce((all, share) => all + share, 0);
  const byRemainder = [...exact.keys()].sort((a, b) => (exact[b] % 1) - (exact[a] % 1));
  for (const part of byRemainder.slice(0, leftOver)) shares[part]++;
  return shares;
}
