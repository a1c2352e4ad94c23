import { type HookReport, type NotChecked, redact } from '@plugproof/core';
import type { WorkloadOutcome } from '@plugproof/policy/internal';
import type { HostedHook } from './hooks.ts';

/** What a hook's entry in the report says whether or not it ran. */
export function hookEntry({ hook, host }: HostedHook, secrets: readonly string[]): Omit<HookReport, 'outcome'> {
  const args = host === 'claude-code' && Array.isArray(hook.handler?.args) ? hook.handler.args : [];
  const command = redact([hook.command?.value ?? '', ...args].join(' '), secrets);
  return { event: hook.event, host, file: hook.at.file, matcher: hook.matcher?.value || undefined, command };
}

export const unstartedHook = (
  hosted: HostedHook,
  target: string,
  gap: NotChecked,
  secrets: readonly string[],
  refused?: boolean,
): WorkloadOutcome => ({
  target,
  hook: { ...hookEntry(hosted, secrets), outcome: 'not-started', reason: gap.reason, refused },
  findings: [],
  notChecked: [{ ...gap, target, area: 'hooks' }],
});
