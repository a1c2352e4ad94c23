import { type NotChecked, truncate } from '@plugproof/core';
import type { ProcessFacts } from '../facts.ts';
import * as complaints from './complaints.ts';
import type { RunFacts } from './diagnose.ts';
import { partingWords, plainLines, stderrText } from './last-words.ts';
import { wantedVariables } from './wanted-variables.ts';

/** Something that a server's users have, and the sandbox has not. The reason ends with what to type. */
export interface Lack {
  readonly code: NonNullable<NotChecked['code']>;
  readonly reason: string;
}

const NOT_BUILT =
  /\.node\b|bindings|native (?:module|addon|binding)|prebuil[dt]|node-gyp|postinstall|install script|ignore-scripts|not (?:been )?installed correctly|failed to install|binary/i;
const NO_PROGRAM =
  /\benv: ['‘]?([\w.+-]+)['’]?: No such file|: (?:line )?\d+: (?:exec: )?([\w.+-]+): (?:command )?not found|\bspawn(?:Sync)? ([\w.+-]+) ENOENT|exec: "([\w.+-]+)": executable file not found/;
/** Programs that come from npm, which no user can be expected to have. */
const BUILD_TOOLS = /^(?:tsx|tsc|ts-node(?:-esm)?|vite-node|esno|nodemon)$/;
const ABSENT = /ENOENT|Cannot find module|not found|No such file/i;

/** After a handshake, what a server said earlier is its log, and not why it ended. */
const LAST_LINES = 12;

const quoted = (line: string | undefined) => (line ? ` (it said: ${truncate(line.trim(), 200)})` : '');

/** Why a server that may well work for its users ended or fell silent here. Undefined if the fault is its own. */
export function whatSandboxLacks(facts: RunFacts, process: ProcessFacts): Lack | undefined {
  const { probe, circumstances } = facts;
  const all = plainLines(`${circumstances.printed ?? ''}\n${stderrText(process.stderr)}`);
  if (probe.connected) return lackInSession(facts, process, all.slice(-LAST_LINES));
  const lines = probe.failure?.kind === 'protocol' ? [...all, probe.failure.message] : all;
  const lack = lackOfProgram(facts) ?? lackOfNode(facts, lines) ?? lackOfScript(facts, process, lines);
  if (lack || lines.some(complaints.isLoadError)) return lack;
  const offline = circumstances.offline ? lines.find(complaints.lacksNetwork) : undefined;
  if (offline) return lackOfNetwork(process, offline);
  if (hasCrashed(process, lines)) return tripsOverVariable(facts, process);
  return lackOfSetup(facts, lines) ?? unspokenLack(facts, process, lines);
}

const hasCrashed = ({ exit, endedBy }: ProcessFacts, lines: readonly string[]) =>
  lines.some(complaints.isBug) || (endedBy === 'itself' && Boolean(exit.signal));

/** A crash in a line that reads a documented variable, which it was not given. */
function tripsOverVariable({ circumstances: { untried } }: RunFacts, { stderr }: ProcessFacts): Lack | undefined {
  const source = stderrText(stderr).match(/^.{0,200}\n *\^/m)?.[0] ?? '';
  const flag = untried?.flags.find((word) => /^\w+=/.test(word) && source.includes(`env.${word.split('=')[0]}`));
  return flag
    ? needs(`it crashes without ${flag.split('=')[0]}; ${untried?.from} suggests ${untried?.flags.join(' ')}`)
    : undefined;
}

/** Many servers answer the handshake first, and only then try their key or their back end. */
function lackInSession(facts: RunFacts, process: ProcessFacts, lines: readonly string[]): Lack | undefined {
  const { madeUp, madeUpArguments, offline } = facts.circumstances;
  const { kind, phase } = facts.probe.failure ?? {};
  const isGuessed = madeUp.length > 0 || madeUpArguments;
  if (lines.some(complaints.isLoadError) || hasCrashed(process, lines)) return undefined;
  if (kind === 'timeout') return isGuessed && blockedHost(process) ? lackOfNetwork(process) : undefined;
  if (!isGuessed && phase !== 'listing') return undefined;
  const line = offline ? lines.find(complaints.lacksNetwork) : undefined;
  return line ? lackOfNetwork(process, line) : lackOfSetup(facts, lines);
}

function lackOfProgram(facts: RunFacts): Lack | undefined {
  const { skippedScripts } = facts.circumstances;
  const words = partingWords(facts).join('\n');
  const program = NO_PROGRAM.exec(words)?.slice(1).find(Boolean);
  // What this machine has installed is no part of a verdict.
  if (!program || BUILD_TOOLS.test(program) || skippedScripts.includes(program)) return undefined;
  const reason = `it needs the program ${program}, which the sandbox does not have; install it, or choose an --image that has it`;
  return { code: 'needs-program', reason };
}

function lackOfScript(facts: RunFacts, process: ProcessFacts, lines: readonly string[]): Lack | undefined {
  const { skippedScripts } = facts.circumstances;
  const [stderr, words] = [stderrText(process.stderr), partingWords(facts).join('\n')];
  // A script that only wanted to send telemetry is not why the server asks for a key.
  if (lines.some(complaints.wantsSetup) && !lines.some(complaints.isLoadError) && !NOT_BUILT.test(words))
    return undefined;
  // A package that is simply not there is the server's own fault, whatever scripts were skipped.
  const undeclared = /Cannot find (?:package|module) '(?![./<])/.test(stderr) && !NOT_BUILT.test(words);
  const script = skippedScripts.find((name) =>
    name === facts.target?.packageJson?.name
      ? ABSENT.test(words) || NOT_BUILT.test(words)
      : stderr.includes(`node_modules/${name}/`) || words.includes(name),
  );
  if (undeclared || !(script || (skippedScripts.length > 0 && NOT_BUILT.test(words)))) return undefined;
  const reason = `it needs the install script of ${script ?? skippedScripts.join(', ')}, which did not finish here${quoted(words.split('\n')[0])}`;
  return { code: 'server-not-started', reason };
}

function lackOfNode({ circumstances: { unmetNode } }: RunFacts, lines: readonly string[]): Lack | undefined {
  const told = lines.find((line) => complaints.wantsNewerNode(line) && !/\bwarn/i.test(line));
  // An older Node fails in many ways, but it does not lose files.
  const broke = lines.find((line) => complaints.isBug(line) || /SyntaxError|ReferenceError|\bERR_/.test(line));
  if (lines.some((line) => /Cannot find (?:module|package) '(?!node:)/.test(line))) return undefined;
  if (!told && !(unmetNode && (broke || !lines.some(complaints.wantsSetup)))) return undefined;
  const wanted = unmetNode ? `Node ${unmetNode.wanted}, and this is ${unmetNode.running}` : 'another Node';
  const reason = `it needs ${wanted}${quoted(told ?? broke)}; put such a Node on PATH, or choose an --image that has one`;
  return { code: 'needs-program', reason };
}

const blockedHost = ({ behaviour }: ProcessFacts) => behaviour?.network.find(({ allowed }) => !allowed);

function lackOfNetwork(process: ProcessFacts, line?: string): Lack {
  const tried = blockedHost(process);
  const advice = complaints.quotesMadeUpValue(`${tried?.host} ${line}`)
    ? 'give its real address with --env or --arg, and let it through with --allow-host HOST:PORT'
    : `--allow-host ${tried ? [tried.host, tried.port].filter(Boolean).join(':') : 'HOST'} lets it through`;
  return { code: 'needs-network', reason: `it needs the network to start${quoted(line)}; ${advice}` };
}

const needs = (reason: string): Lack => ({ code: 'needs-configuration', reason });

function lackOfSetup({ circumstances }: RunFacts, lines: readonly string[]): Lack | undefined {
  const { madeUp, given, fixedArguments, untried } = circumstances;
  const usage = lines.find(complaints.isUsage);
  const complaint = lines.find(complaints.wantsSetup);
  const file = lines.find(complaints.wantsFile);
  const wanted = wantedVariables(lines, [...given, ...madeUp]);
  const refusal = lines.find(
    (line) => complaints.quotesMadeUpValue(line) || madeUp.some((name) => line.includes(name)),
  );
  // A manifest whose arguments the server does not take is as broken for its users as it is here.
  if (usage && fixedArguments && wanted.length === 0 && !refusal) return undefined;
  if (file && (madeUp.length > 0 || wanted.length === 0 || wanted.some((name) => /FILE|PATH|CREDENTIALS/.test(name)))) {
    const [name] = [...wanted, ...madeUp];
    const naming = name ? `--env ${name}=PATH` : '--env or --arg';
    return needs(`it needs a file of yours${quoted(file)}; show it with --mount PATH, and name it with ${naming}`);
  }
  if (madeUp.length > 0 && (refusal || (complaint && !usage))) {
    const named = madeUp.filter((name) => lines.some((line) => line.includes(name)));
    const names = named.length > 0 ? named : madeUp;
    const flags = names.map((name) => `--env ${name}`).join(' ');
    return needs(
      `it refused the made-up value of ${names.join(', ')}${quoted(complaint ?? refusal)}; pass a real one with ${flags}`,
    );
  }
  if (wanted.length > 0) {
    const line = lines.find((each) => each.includes(wanted[0] ?? ''));
    return needs(
      `it needs ${wanted.join(', ')}${quoted(line)}; pass ${wanted.map((name) => `--env ${name}=VALUE`).join(' ')}`,
    );
  }
  const documented = untried && `${untried.from} suggests ${untried.flags.join(' ')}`;
  if (usage)
    return needs(`it needs an argument${quoted(complaint ?? usage)}; ${documented ?? 'pass each with --arg VALUE'}`);
  if (!complaint)
    return (refusal && needs(`it refused a made-up value${quoted(refusal)}; pass a real one with --arg`)) || undefined;
  if (lines.some(complaints.wantsLogin))
    return needs(
      `it needs a login${quoted(complaint)}; log in outside the sandbox, then pass the token with --env NAME or its file with --mount PATH`,
    );
  return needs(
    `it needs to be set up${quoted(complaint)}; ${documented ?? 'use --env NAME=VALUE, --arg VALUE or --mount PATH'}`,
  );
}

/** It did not say what it lacks, but what it did, or its documentation, shows it. */
function unspokenLack({ circumstances, probe }: RunFacts, process: ProcessFacts, lines: readonly string[]) {
  const { madeUp, madeUpArguments, offline, untried } = circumstances;
  const waited = probe.failure?.kind === 'timeout';
  if (offline && blockedHost(process) && (waited || madeUp.length > 0 || madeUpArguments))
    return lackOfNetwork(process, lines.at(-1));
  if (!untried) return undefined;
  return needs(
    `it does not start as it is${quoted(lines.at(-1))}; ${untried.from} suggests ${untried.flags.join(' ')}`,
  );
}
