import type { SandboxRecord } from '@plugproof/core';
import { type Phrase, phrase } from './tone.ts';
import { joined, thousands } from './words.ts';

export function sandboxLines(
  sandbox: SandboxRecord,
  mounts: readonly string[] | undefined,
  verbose: boolean,
): Phrase[] {
  if (sandbox.backend === 'none') return [phrase('NONE: it ran unconfined', 'bad')];
  const network = {
    none: 'no network',
    'allow-list': `network only to ${sandbox.allowedHosts?.join(', ')}`,
    unrestricted: 'unrestricted network',
    unknown: 'network unknown',
  }[sandbox.network];
  const limits = Object.entries(sandbox.limits);
  const ignored = limits.filter(([, limit]) => limit.enforcement === 'not-enforced').map(([name]) => name);
  const { declared, detected } = sandbox.runtime ?? {};
  const state = joined([
    `${sandbox.backend}, ${sandbox.verified ? 'verified' : 'NOT VERIFIED'}`,
    network,
    sandbox.verified && ignored.length > 0 && `not enforced: ${ignored.join(', ')}`,
    declared && `declared ${declared}`,
    (verbose || !sandbox.verified) && detected && `inside ${detected}`,
  ]);
  const more = [
    sandbox.checks.length > 0 && `checked: ${sandbox.checks.join(', ')}`,
    limits
      .map(
        ([name, { value, enforcement }]) =>
          `${name.endsWith('Bytes') ? `${name.slice(0, -5)} ${thousands(Math.round(value / 2 ** 20))} MiB` : `${name} ${value}`} (${enforcement})`,
      )
      .join(', '),
  ];
  return [
    phrase(state, sandbox.verified ? 'plain' : 'warn'),
    ...(sandbox.image ? [phrase(`image ${sandbox.image}`, 'muted')] : []),
    ...(mounts?.length ? [phrase(`sees ${mounts.join(', ')}`, 'muted')] : []),
    ...more.flatMap((text) => (verbose && text ? [phrase(text, 'muted')] : [])),
  ];
}
