/** Whether the promise settled in time. The timer never outlives it. */
export function within(ms: number, promise: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    // After a stall, timers run before I/O. Waiting one more turn lets events that are already due come first.
    const timer = setTimeout(() => setImmediate(resolve, false), ms);
    const settled = () => {
      clearTimeout(timer);
      resolve(true);
    };
    promise.then(settled, settled);
  });
}

export async function until(ms: number, condition: () => boolean): Promise<boolean> {
  const deadline = Date.now() + ms;
  for (let pause = 1; !condition(); pause = Math.min(pause * 2, 50)) {
    if (Date.now() > deadline) return false;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  return true;
}

/** Resolves once the event loop has read what was in our pipes when this was called. */
export const pipesRead = (): Promise<void> => new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
