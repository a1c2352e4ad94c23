// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.

export { type FiredStep, withFiredSteps } from './hook-steps.ts';
export { runCalls } from './run.ts';
