export { type Admission, type Admitted, type Approval, admit, needsDigest } from './admit.ts';
export { assembleReport, type Draft, type DraftTarget, describeRule } from './assemble.ts';
export { buildPlan, type Policy } from './build-plan.ts';
export type {
  Calls,
  Grant,
  Origin,
  Plan,
  SandboxRequest,
  ServerPlan,
  ServerRequest,
  SharedPath,
} from './plan.ts';
export { type Code, sealPlan } from './seal.ts';
export { createSieve, type Leniency, type Sieve, type Sifted } from './sieve.ts';
export { decide, EXIT_CODES, type Grounds } from './verdict.ts';
export type { Waiver } from './waivers.ts';
