import { isObject } from '@plugproof/core';
import { unreachedHost, wasRefused } from '@plugproof/core/internal';
import type { Facts, ProcessFacts } from '../facts.ts';
import * as complaints from './complaints.ts';
import { lackOfMachine } from './lack-of-machine.ts';
import { documented, type Lack, lackOfSetup, needs, quoted } from './lack-of-setup.ts';
import { partingWords, plainLines, stderrText } from './last-words.ts';
import { isInOtherScript } from './other-languages.ts';
import { isKeyOrAddress, namesIn } from './wanted-variables.ts';

export type RunFacts = Pick<Facts, 'probe' | 'processes' | 'circumstances'> &
  Partial<Pick<Facts, 'behaviour' | 'target'>>;

const NOT_BUILT =
  /\.node\b|bindings|native (?:module|addon|binding)|prebuil[dt]|node-gyp|postinstall|install script|ignore-scripts|not (?:been )?installed correctly|failed to install|binary/i;
const NO_PROGRAM =
  /\benv: ['‘]?([\w.+-]+)['’]?: No such file|: (?:line )?\d+: (?:exec: )?([\w.+-]+): (?:command )?not found|\bspawn(?:Sync)? ([\w.+-]+) ENOENT|exec: "([\w.+-]+)": executable file not found/;
/** The loader's own words, or those of an addon that hides them. */
const NO_LIBRARY =
  /(?<![\w/.-])lib[\w.+-]{1,60}\.so[\d.]{0,12}: cannot open shared object|(?:failed to|unable to|could not) load .{0,40}native addon/i;
/** Programs that come from npm, which no user can be expected to have. */
const BUILD_TOOLS = /^(?:tsx|tsc|ts-node(?:-esm)?|vite-node|esno|nodemon)$/;
const ABSENT = /ENOENT|Cannot find module|not found|No such file/i;

/** After a handshake, what a server said earlier is its log, and not why it ended. */
const LAST_LINES = 12;

/** Why a server that may well work for its users ended or fell silent here. Undefined if the fault is its own. */
export function whatSandboxLacks(facts: RunFacts, process: ProcessFacts): Lack | undefined {
  const { probe, circumstances } = facts;
  const all = plainLines(`${circumstances.printed ?? ''}\n${stderrText(process.stderr)}`);
  if (probe.connected) return lackInSession(facts, process, all.slice(-LAST_LINES));
  const lines = probe.failure?.kind === 'protocol' ? [...all, probe.failure.message] : all;
  // An image brings all its programs, so one that is missing or too old is its own fault.
  const lack = circumstances.image
    ? undefined
    : (lackOfProgram(facts) ?? lackOfNode(facts, lines) ?? lackOfScript(facts, process, lines) ?? lackOfLibrary(lines));
  if (lack || lines.some(complaints.isLoadError)) return lack;
  const offline = circumstances.offline ? lines.find(complaints.lacksNetwork) : undefined;
  // A TypeError may come of reading the stand-in's refusal, so that goes before a crash.
  if (offline || wasRefused(process.behaviour)) return lackOfNetwork(process, offline);
  if (hasCrashed(process, lines)) return tripsOverVariable(facts, process);
  const causes = complaints.linesOfCause(lines, stderrText(process.stderr));
  return (
    lackOfMachine(causes.slice(-LAST_LINES)) ??
    lackOfSetup(circumstances, causes) ??
    unspokenLack(facts, process, lines)
  );
}

const hasCrashed = ({ exit, endedBy }: ProcessFacts, lines: readonly string[]) =>
  lines.some(complaints.isBug) || (endedBy === 'itself' && Boolean(exit.signal));

/** A crash in a line that reads a documented variable, which it was not given. */
function tripsOverVariable({ circumstances }: RunFacts, { stderr }: ProcessFacts): Lack | undefined {
  const source = /^.{0,200}\n *\^/m.exec(stderrText(stderr))?.[0] ?? '';
  const name = /\benv\.(\w+)/.exec(source)?.[1];
  const isDocumented = circumstances.untried?.flags.some((word) => word.startsWith(`${name}=`));
  return isDocumented ? needs(`it crashes without ${name}`, undefined, documented(circumstances) ?? '') : undefined;
}

/** Many servers answer the handshake first, and only then try their key or their back end. */
function lackInSession(facts: RunFacts, process: ProcessFacts, lines: readonly string[]): Lack | undefined {
  const { madeUp, madeUpArguments, offline } = facts.circumstances;
  const { kind, phase } = facts.probe.failure ?? {};
  const isGuessed = madeUp.length > 0 || madeUpArguments;
  if (lines.some(complaints.isLoadError)) return undefined;
  const metRefusal = process.behaviour?.requests?.some(
    (request) => request.answer === 'refused' && [phase, 'start-up'].includes(request.phase),
  );
  if (metRefusal && (isGuessed || phase === 'listing')) return lackOfNetwork(process);
  if (hasCrashed(process, lines)) return undefined;
  if (kind === 'timeout') return isGuessed && blockedHost(process) ? lackOfNetwork(process) : undefined;
  const lacksService = offline && missedService(process) !== undefined;
  if (!isGuessed && !lacksService && phase !== 'listing') return undefined;
  const causes = complaints.linesOfCause(lines, stderrText(process.stderr));
  const line = offline ? causes.find(complaints.lacksNetwork) : undefined;
  return line || lacksService ? lackOfNetwork(process, line) : lackOfSetup(facts.circumstances, causes);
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

function lackOfLibrary(lines: readonly string[]): Lack | undefined {
  const line = lines.find((each) => NO_LIBRARY.test(each));
  const reason = `it cannot load native code, as when a system library is missing${quoted(line)}; install that, or choose an --image that has it`;
  return line ? { code: 'needs-program', reason } : undefined;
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

function lackOfNode({ circumstances: { unmetNode }, target }: RunFacts, lines: readonly string[]): Lack | undefined {
  const engines = target?.packageJson?.engines;
  // A package whose `engines` accept this Node has promised to run on it.
  const hasPromised = isObject(engines) && engines.node !== undefined;
  const told = lines.find(
    (line) =>
      (complaints.wantsNewerNode(line) || (!hasPromised && complaints.usesNewerNode(line))) && !/\bwarn/i.test(line),
  );
  // An older Node fails in many ways, but it does not lose files.
  const broke = lines.find((line) => complaints.isBug(line) || /SyntaxError|ReferenceError|\bERR_/.test(line));
  if (lines.some((line) => /Cannot find (?:module|package) '(?!node:)/.test(line))) return undefined;
  if (!told && !(unmetNode && (broke || !lines.some(complaints.wantsSetup)))) return undefined;
  const wanted = unmetNode ? `Node ${unmetNode.wanted}, and this is ${unmetNode.running}` : 'another Node';
  const reason = `it needs ${wanted}${quoted(told ?? broke)}; put such a Node on PATH, or choose an --image that has one`;
  return { code: 'needs-program', reason };
}

const blockedHost = ({ behaviour }: ProcessFacts) => behaviour && unreachedHost(behaviour);

/** A connection that it tried by itself, to what is no web server and so no telemetry: a database, for one. */
const missedService = ({ behaviour }: ProcessFacts) =>
  behaviour?.network.find(
    ({ allowed, port = 443, phase }) => !allowed && ![53, 80, 443].includes(port) && !phase.includes(':'),
  );

function lackOfNetwork(process: ProcessFacts, line?: string): Lack {
  const named = /(?:\blookup|ENOTFOUND|EAI_AGAIN) ([\w-]+(?:\.[\w-]+)+)/.exec(line ?? '')?.[1];
  const tried =
    missedService(process) ?? blockedHost(process) ?? (named ? { host: named, port: undefined } : undefined);
  const advice = complaints.quotesMadeUpValue(`${tried?.host} ${line}`)
    ? 'give its real address with --env or --arg, and let it through with --allow-host HOST:PORT'
    : `--allow-host ${tried ? [tried.host, tried.port].filter(Boolean).join(':') : 'HOST'} lets it through`;
  return { code: 'needs-network', reason: `it needs the network to start${quoted(line)}; ${advice}` };
}

/** It did not say what it lacks, but what it did, or its documentation, shows it. */
function unspokenLack({ circumstances, probe }: RunFacts, process: ProcessFacts, lines: readonly string[]) {
  const { madeUp, madeUpArguments, offline } = circumstances;
  const waited = probe.failure?.kind === 'timeout';
  if (offline && blockedHost(process) && (waited || missedService(process) || madeUp.length > 0 || madeUpArguments))
    return lackOfNetwork(process, lines.at(-1));
  if (complaints.hasStackTrace(stderrText(process.stderr))) return undefined;
  const [last = '', advice] = [lines.at(-1), documented(circumstances)];
  if (advice) return needs('it does not start as it is', last, advice);
  if (process.endedBy !== 'itself' || !process.exit.code) return undefined;
  // It chose to end, so its last line is its reason, whatever the wording.
  const name = namesIn(last).find(
    (each) => isKeyOrAddress(each) && ![...madeUp, ...circumstances.given].includes(each),
  );
  if (name) return needs(`it needs ${name}`, last, `pass --env ${name}=VALUE`);
  return isInOtherScript(last) && !/Error\b/.test(last)
    ? needs(
        'it gave a reason that plugproof cannot read',
        last,
        'if it asks for something, use --env, --arg or --mount',
      )
    : undefined;
}
