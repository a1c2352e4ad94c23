import { type Claim, type Finding, type Gap, type Provenance, plural, type RunReport, truncate } from '@plugproof/core';
import { behaviourLines } from '../summary/behaviour.ts';
import { type Phrase, phrase } from '../summary/tone.ts';
import { countFindings } from '../summary/verdict.ts';
import { joined } from '../summary/words.ts';

export const linesOf = (text: string): string[] => text.trimEnd().split(/\r?\n/);
export const paragraphsOf = (text: string): string[] =>
  text.split(/\n\s*\n/).map((part) => part.replace(/\s+/g, ' ').trim());

/** What follows the verdict on its line. */
export function runSummary({ claims, gaps, expectations, findings = [] }: RunReport): string {
  const met = expectations.filter(({ status }) => status === 'pass').length;
  return joined([
    plural(claims.length, 'result'),
    gaps.length > 0 && plural(gaps.length, 'gap'),
    expectations.length > 0 && `${met} of ${plural(expectations.length, 'expectation')} met`,
    countFindings(findings.filter(({ severity }) => severity !== 'note')),
  ]);
}

export const introduction = ({ title, goal, summary = '' }: RunReport): string[] =>
  [goal === title ? '' : `Goal: ${goal}`, summary].flatMap(paragraphsOf).filter(Boolean);

const findingLine = ({ severity, rule, server, message }: Finding): string =>
  `${severity} ${rule} (${server}): ${message}`;

export function alerts({ claims, findings = [] }: RunReport): string[] {
  const loose = claims.filter(({ provenance }) => provenance.sandbox?.verified === false);
  const texts = loose.map(({ provenance: { server, sandbox } }) =>
    sandbox?.backend === 'none'
      ? `NO SANDBOX: ${server} ran unconfined`
      : `SANDBOX NOT VERIFIED: ${server} ran in ${sandbox?.backend}`,
  );
  return [...new Set(texts), ...findings.filter(({ severity }) => severity === 'error').map(findingLine)];
}

export const narrativeLabel = ({ model }: RunReport): string =>
  `Model-written${model ? `, by ${model.name}` : ''}. Each citation names a result below; the statements were not checked.`;

export function claimLead({ provenance, args, isError, truncated, text }: Claim): string {
  const sent = JSON.stringify(args);
  const given = sent === '{}' ? '' : `, given ${truncate(sent, 300)},`;
  const cut = truncated ? ` (the first ${text.length} characters)` : '';
  return `${provenance.server}/${provenance.tool}${given} returned${isError ? ' an error' : ''}${cut}`;
}

export function sandboxOf({ sandbox }: Provenance): string {
  if (!sandbox) return 'remote, so in no sandbox';
  return sandbox.backend === 'none'
    ? 'no sandbox'
    : `sandbox ${sandbox.backend}, ${sandbox.verified ? '' : 'not '}verified`;
}

export function source({ provenance }: Claim): string {
  const { server, serverName, serverVersion, tool, argsDigest, resultDigest, time } = provenance;
  const itself = joined([serverName, serverVersion], ' ');
  return joined([
    `Server ${server}${itself && ` (${itself})`}`,
    `tool ${tool}`,
    time,
    sandboxOf(provenance),
    `arguments ${argsDigest}`,
    `result ${resultDigest}`,
  ]);
}

export const expectationLines = ({ expectations }: RunReport, id: string): Phrase[] =>
  expectations
    .filter((each) => each.id === id)
    .map(({ status, message }) => phrase(message, status === 'pass' ? 'good' : 'bad'));

export const gapLead = ({ server, tool, kind }: Gap): string => `${server}/${tool}: ${kind.replace('-', ' ')}`;

export const closingNotes = ({
  notes,
  model,
  servers = [],
  findings = [],
  waived = [],
  notChecked = [],
}: RunReport): string[] => [
  ...servers.flatMap(({ name, behaviour }) =>
    behaviour
      ? `What ${name} did: ${behaviourLines(behaviour, 4)
          .map(({ text }) => text)
          .join('; ')}`
      : [],
  ),
  ...findings.filter(({ severity }) => severity === 'warning').map(findingLine),
  ...waived.map((finding) => `Waived (${finding.waiver.reason}): ${findingLine(finding)}`),
  ...notChecked.map(({ what, server, reason }) => `Not checked: ${what} of ${server}: ${reason}`),
  ...notes,
  ...(model
    ? [
        `Planned by ${model.name}: ${plural(model.requests, 'request')}, ${model.promptTokens} tokens in, ${model.completionTokens} out.`,
      ]
    : []),
];
