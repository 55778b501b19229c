// Node aborts if a worker is terminated while it loads an addon. So whoever stops one, as the process's exit does
// too, either forbids the load or waits for its end.
export const WAITING = 0;
export const LOADING = 1;
export const SETTLED = 2;
