import { type Claim, type Finding, type Provenance, type RunReport, truncate } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { behaviourLines } from '../summary/behaviour.ts';
import { type Phrase, phrase } from '../summary/tone.ts';
import { countFindings } from '../summary/verdict.ts';
import { joined } from '../summary/words.ts';

export const linesOf = (text: string): string[] => text.trimEnd().split(/\r?\n/);
const paragraphsOf = (text: string): string[] => text.split(/\n\s*\n/).map((part) => part.replace(/\s+/g, ' ').trim());

/** What follows the verdict on its line. */
function runSummary({ claims, gaps, expectations, findings = [] }: RunReport): string {
  const met = expectations.filter(({ status }) => status === 'pass').length;
  return joined([
    plural(claims.length, 'result'),
    gaps.length > 0 && plural(gaps.length, 'gap'),
    expectations.length > 0 && `${met} of ${plural(expectations.length, 'expectation')} met`,
    countFindings(findings.filter(({ severity }) => severity !== 'note')),
  ]);
}

const introduction = ({ title, goal, summary = '' }: RunReport): string[] =>
  [goal === title ? '' : `Goal: ${goal}`, summary].flatMap(paragraphsOf).filter(Boolean);

const findingLine = ({ severity, rule, server, message }: Finding): string =>
  `${severity} ${rule}${server ? ` (${server})` : ''}: ${message}`;

function alerts({ claims, findings = [] }: RunReport): string[] {
  const loose = claims.filter(({ provenance }) => provenance.sandbox?.verified === false);
  const texts = loose.map(({ provenance: { server, sandbox } }) =>
    sandbox?.backend === 'none'
      ? `NO SANDBOX: ${server} ran unconfined`
      : `SANDBOX NOT VERIFIED: ${server} ran in ${sandbox?.backend}`,
  );
  return [...new Set(texts), ...findings.filter(({ severity }) => severity === 'error').map(findingLine)];
}

const UPSTREAM = { refused: 'its request was refused', canned: 'from a canned reply', replayed: 'from a recording' };

/** A result that did not come from the real API must not read as if it had. */
const upstreamOf = ({ upstream }: Provenance): string => (upstream ? ` (${UPSTREAM[upstream]})` : '');

function claimLead({ provenance, args, isError, truncated, text }: Claim): string {
  const sent = JSON.stringify(args);
  const given = sent === '{}' ? '' : `, given ${truncate(sent, 300)},`;
  const cut = truncated ? ` (the first ${text.length} characters)` : '';
  return `${provenance.server}/${provenance.tool}${given} returned${isError ? ' an error' : ''}${cut}${upstreamOf(provenance)}`;
}

function sandboxOf({ sandbox }: Provenance): string {
  if (!sandbox) return 'remote, so in no sandbox';
  return sandbox.backend === 'none'
    ? 'no sandbox'
    : `sandbox ${sandbox.backend}, ${sandbox.verified ? '' : 'not '}verified`;
}

const shortLead = ({ provenance, isError }: Claim): string =>
  `${provenance.server}/${provenance.tool}${isError ? ' (an error)' : ''}${upstreamOf(provenance)} · ${sandboxOf(provenance)}`;

function source({ provenance }: Claim): string {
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

const expectationLines = ({ expectations }: RunReport, id: string): Phrase[] =>
  expectations
    .filter((each) => each.id === id)
    .map(({ status, message }) => phrase(message, status === 'pass' ? 'good' : 'bad'));

function closingNotes(run: RunReport): string[] {
  const { notes, model, servers = [], findings = [], waived = [], notChecked = [] } = run;
  const observed = servers.flatMap(({ name, behaviour }) => {
    const acts = behaviour && behaviourLines(behaviour, 4).map(({ text }) => text);
    return acts ? `What ${name} did: ${acts.join('; ').replaceAll(';   ', ', ')}` : [];
  });
  const cost =
    model && `${plural(model.requests, 'request')}, ${model.promptTokens} tokens in, ${model.completionTokens} out`;
  return [
    ...observed,
    ...findings.filter(({ severity }) => severity === 'warning').map(findingLine),
    ...waived.map((finding) => `Waived (${finding.waiver.reason}): ${findingLine(finding)}`),
    ...notChecked.map(({ what, server, reason }) => `Not checked: ${what} of ${server}: ${reason}`),
    ...notes,
    ...(model ? [`Planned by ${model.name}: ${cost}.`] : []),
  ];
}

/** A result or a gap. */
export interface StepWords {
  readonly id: string;
  readonly lead: string;
  readonly text: string;
  readonly expectations: readonly Phrase[];
}

/** All that a run's report says, unescaped. A format only lays it out. */
export function runWords(run: RunReport) {
  const { title, verdict, claims, gaps, narrative, model } = run;
  const step = (id: string, lead: string, text: string): StepWords => ({
    id,
    lead,
    text,
    expectations: expectationLines(run, id),
  });
  const label = `Model-written${model ? `, by ${model.name}` : ''}. Each citation names a result below; the statements were not checked.`;
  return {
    title,
    verdict,
    summary: runSummary(run),
    alerts: alerts(run),
    introduction: introduction(run),
    narrative: narrative ? { label, paragraphs: paragraphsOf(narrative) } : undefined,
    results: claims.map((claim) => ({
      ...step(claim.id, claimLead(claim), claim.text),
      shortLead: shortLead(claim),
      source: source(claim),
    })),
    gaps: gaps.map(({ id, server, tool, kind, reason }) =>
      step(id, `${server}/${tool}: ${kind.replace('-', ' ')}`, reason),
    ),
    notes: closingNotes(run),
  };
}

export type RunWords = ReturnType<typeof runWords>;
