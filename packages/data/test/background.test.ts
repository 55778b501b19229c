import { expect, onTestFinished, test, vi } from "vitest";
import { inBackground } from "../src/background.ts";

test("work that never gets ready holds up the rest of its wave only for a while", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  void inBackground(() => new Promise(() => {}));
  const finished = vi.fn();
  void inBackground((ready) => ready()).then(finished);
  await vi.advanceTimersByTimeAsync(1);
  expect(finished).not.toHaveBeenCalled();
  await vi.runAllTimersAsync();
  expect(finished).toHaveBeenCalled();
});
