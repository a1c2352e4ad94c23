// A user who calls a tool has asked for what its name and description say that it does.
import type { Facts } from '../facts.ts';

const calledIn = ({ probe }: Partial<Facts>, phase: string) =>
  probe?.tools.find(({ name }) => phase === `tool:${name}`);

export function isStatedJob(facts: Partial<Facts>, phase: string, job: RegExp): boolean {
  const tool = calledIn(facts, phase);
  return tool !== undefined && job.test(`${tool.name.replaceAll('_', ' ')} ${tool.description}`);
}

/** The same for an act that changes something, which is never the job of a tool that is marked read-only. */
export const isStatedChange = (facts: Partial<Facts>, phase: string, job: RegExp): boolean =>
  calledIn(facts, phase)?.annotations?.readOnlyHint !== true && isStatedJob(facts, phase, job);
