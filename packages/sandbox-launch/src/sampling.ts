const SAMPLE_MS = 50;

/** A run that is observed is sampled often, but never for more than a tenth of our time. */
const observedPause = (costMs: number) => Math.min(500, Math.max(SAMPLE_MS, costMs * 10));

/** Any other may last for days. Its samples thin out to one a second, and to fewer where they are slow to take. */
const quietPause = (costMs: number, ageMs: number) =>
  Math.max(observedPause(costMs), Math.min(ageMs / 20, Math.max(1000, Math.min(costMs * 100, 10_000))));

/** Calls `sample` until the result is called. */
export function keepSampling(sample: () => void, observed: boolean): () => void {
  const started = performance.now();
  const tick = () => {
    const began = performance.now();
    sample();
    const cost = performance.now() - began;
    timer = setTimeout(tick, Math.round(observed ? observedPause(cost) : quietPause(cost, began - started))).unref();
  };
  let timer = setTimeout(tick, SAMPLE_MS).unref();
  return () => clearTimeout(timer);
}
