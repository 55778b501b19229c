/** Keeps asking for up to `depth` items ahead of the reader. An error arrives at the place where it happened. */
export async function* prefetch<T>(items: AsyncGenerator<T>, depth: number): AsyncGenerator<T> {
  const pending: Promise<IteratorResult<T>>[] = [];
  try {
    for (;;) {
      while (pending.length <= depth) pending.push(quietly(items.next()));
      const next = await pending.shift();
      if (!next || next.done) return;
      yield next.value;
    }
  } finally {
    // Not awaited: it queues behind the reads in flight, and a stream may never answer those.
    quietly(items.return(undefined));
  }
}

/** Keeps the rejection of a promise that may never be awaited from ending the process. */
function quietly<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
