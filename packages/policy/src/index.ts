export { type Admission, type Admitted, type Approval, admit, needsDigest } from './admit.ts';
export { assembleReport, type Draft, type DraftTarget, describeRule } from './assemble.ts';
export { buildPlan, type Policy } from './build-plan.ts';
export {
  type Calls,
  type Code,
  type Grant,
  type Origin,
  type Plan,
  type SandboxRequest,
  type ServerPlan,
  type ServerRequest,
  sealPlan,
} from './plan.ts';
export { decide, EXIT_CODES, type Grounds } from './verdict.ts';
export { createSieve, type Leniency, type Sieve, type Sifted, type Waiver } from './waivers.ts';
