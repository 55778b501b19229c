import { type Communicator, type Exchangeable, getRandomState, setRandomState } from "@kindling/tensor";

/**
 * Runs `script` as the ranks of one job. They take turns, which change only at a collective call, so each can have
 * the process's random state to itself. A rank that is left waiting for one that has ended is an error, not a hang.
 */
export async function onRanks<R>(worldSize: number, script: (communicator: Communicator) => Promise<R>) {
  const ready: (() => void)[] = [];
  let round: { rank: number; name: string; data: Exchangeable; wake: (all: Exchangeable[] | Error) => void }[] = [];
  const passTurn = () => {
    if (ready.length === 0) {
      const waiting = round.sort((a, b) => a.rank - b.rank);
      round = [];
      const fits = waiting.length === worldSize && waiting.every(({ name }) => name === waiting[0].name);
      const outcome = fits ? waiting.map(({ data }) => data) : new Error("the ranks are out of step");
      for (const { wake } of waiting) ready.push(() => wake(outcome));
    }
    ready.shift()?.();
  };
  const runRank = async (rank: number) => {
    const meet = async <Data extends Exchangeable>(name: string, data: Data) => {
      const random = getRandomState();
      const all = await new Promise<Exchangeable[] | Error>((wake) => {
        round.push({ rank, name: `${name} ${data.constructor.name}`, data: data.slice(), wake });
        passTurn();
      });
      setRandomState(random);
      if (all instanceof Error) throw all;
      return all.map((each) => each.slice() as Data);
    };
    const combine = { sum: (a: number, b: number) => a + b, min: Math.min, max: Math.max };
    await new Promise<void>((start) => ready.push(start));
    try {
      return await script({
        rank,
        worldSize,
        allGather: (data) => meet("gather", data),
        broadcast: async (data, root) => data.set((await meet(`broadcast ${data.length}`, data))[root]),
        barrier: async () => void (await meet("barrier", new Uint8Array(0))),
        async allReduce(data, reduction) {
          const all = await meet(`${reduction} ${data.length}`, data);
          for (const i of data.keys()) data[i] = all.map((each) => each[i]).reduce((a, b) => combine[reduction](a, b));
        },
      });
    } finally {
      passTurn();
    }
  };
  const ranks = Array.from({ length: worldSize }, (_, rank) => runRank(rank));
  passTurn();
  await Promise.allSettled(ranks);
  return Promise.all(ranks);
}
