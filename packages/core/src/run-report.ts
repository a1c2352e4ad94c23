/** The result of `run`, `ask` or a scenario. */
export interface RunReport {
  readonly formatVersion: 1;
  readonly goal: string;
  readonly verdict: 'pass' | 'fail' | 'refused' | 'incomplete';
}
