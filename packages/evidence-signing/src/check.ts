/** One thing that verification looked at. */
export interface Check {
  readonly name:
    | 'signature'
    | 'subject'
    | 'verdict'
    | 'coverage'
    | 'sandbox'
    | 'runtime'
    | 'age'
    | 'dependencies'
    | 'audit'
    | 'audit-head';
  readonly status: 'pass' | 'fail' | 'incomplete' | 'not-checked';
  /** Why it did not pass. Match on this, never on the wording. */
  readonly code?:
    | 'malformed'
    | 'other-key'
    | 'bad-signature'
    | 'other-subject'
    | 'not-ready'
    | 'partial'
    | 'no-sandbox'
    | 'not-run'
    | 'other-runtime'
    | 'too-old'
    | 'other-dependencies'
    | 'broken-chain'
    | 'cut-off'
    | 'head-missing';
  readonly message: string;
  readonly detail?: readonly string[];
}

export const passed = (name: Check['name'], message: string): Check => ({ name, status: 'pass', message });

export const failed = (name: Check['name'], code: Check['code'], message: string): Check => ({
  name,
  status: 'fail',
  code,
  message,
});
