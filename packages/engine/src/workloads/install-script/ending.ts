import type { InstallScript } from '@plugproof/artifact/internal';
import { unreachedHost, wasRefused } from '@plugproof/core/internal';
import { lacksNetwork, lastWords, plainLines } from '@plugproof/rules/internal';
import type { Outcome } from '@plugproof/sandbox-launch';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import type { Ending, ScriptRun } from './types.ts';

const NO_NETWORK =
  /\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH)\b|Could not resolve host|name resolution|Network is unreachable/;

/** How shells, Node, `env`, make and node-gyp say that a program is missing. A path is a file of the package's. */
const NO_PROGRAM =
  /(?:: (?:line )?\d+|sh): (?:exec: )?([\w.+-]{1,40}): (?:command )?not found|(?:^make(?:\[\d+\])?|\benv): ['‘]?([\w.+-]{1,40})['’]?: (?:Command not found|No such file)|\bspawn(?:Sync)? ([\w.+-]{1,40}) ENOENT|\bnot found: ([\w.+-]{1,40})|Could not find any (Python)/gm;

/** A header that is included with angle brackets, a library for the linker, and what Python or pkg-config lack. */
const NO_LIBRARY =
  /fatal error: '?([\w./+-]{1,80})'?:? (?:No such file|file not found).{0,40}\n.{0,20}#\s{0,9}include <|cannot find (-l[\w.+-]{1,40})|Package '?([\w.+-]{1,40})'?,? (?:was not found|required by)|No module named '(distutils)'/;

/** Faults that no failed download explains. A missing binary or a response that is undefined may follow from one. */
const OWN_FAULT =
  /Cannot find (?:module|package) '(?![^']*\.(?:node|wasm|json)')|\bReferenceError\b|\bSyntaxError\b(?!.*JSON)|is not a (?:function|constructor)|Cannot read properties of \w+ \(reading '(?!status|headers|body|data|ok'|pipe|assets|tag_name|version|url)/;

/** The stand-in's refusal may be taken for the download, and then nearly any error can follow from it. */
const FAULT_DESPITE_REFUSAL = /Cannot find (?:module|package) '(?![./<])|\bReferenceError\b/;

const LIMITS = { memory: 'memory', processes: 'processes', scratch: 'scratch space' };

interface Setting {
  /** The scripts of the same install that came before it. */
  readonly earlier: readonly ScriptRun[];
  /** The version of Node that it ran on. */
  readonly node: string;
}

/** Tells a script that failed by itself from one that lacked what a user's machine has. */
export function endingOf(
  script: InstallScript,
  { exit: outcome, stdout }: { readonly exit: Outcome; readonly stdout: string },
  setting: Setting,
): Ending {
  const { exit, stderr, limitsHit, behaviour } = outcome;
  const [limit] = limitsHit;
  if (limit) {
    const reason = `it reached the sandbox's limit on ${LIMITS[limit]}; raise that under sandbox.limits`;
    return { kind: 'unfinished', reason, cutShort: true };
  }
  const denied = unreachedHost(behaviour);
  // Having compiled, it has no need of the binary that it could not download.
  const compiled = behaviour.writes.some(({ path, outcome }) => outcome === 'written' && path.endsWith('.node'));
  const mayBeDenied = denied !== undefined || behaviour.channels.network === 'not-observed';
  if (exit.code === 0) return { kind: 'ran', offline: mayBeDenied && !compiled };

  const output = `${stderr.head}${stderr.tail}\n${stdout}`;
  const wantedNetwork = denied
    ? `it needs the network; --allow-host ${[denied.host, denied.port].filter(Boolean).join(':')} lets it through`
    : NO_NETWORK.test(output) && 'it needs the network; --allow-host lets it through';
  const reason =
    lackOfMachine(script, output) ||
    (!hasOwnFault(script, output, wasRefused(behaviour)) && wantedNetwork) ||
    lackOfSandbox(script, output, setting);
  if (reason) return { kind: 'unfinished', reason };
  const said = stderr.bytes > 0 ? stderr : { head: stdout, tail: '', bytes: 0 };
  const how = exit.signal ? `was killed by ${exit.signal}` : `exited with code ${exit.code}`;
  return { kind: 'failed', how, words: lastWords(said) };
}

/** What follows `||`, or a complaint of the network, is a fallback that users with a network never reach. */
function hasOwnFault({ command, shouldBring }: InstallScript, output: string, refused: boolean): boolean {
  const lines = plainLines(output);
  if (command.includes('||') || lines.some((line) => lacksNetwork(line) || /download/i.test(line))) return false;
  const program = missingProgram(output);
  return (
    lines.some((line) => (refused ? FAULT_DESPITE_REFUSAL : OWN_FAULT).test(line)) ||
    (program !== undefined && shouldBring(program))
  );
}

const missingProgram = (output: string): string | undefined =>
  Array.from(output.matchAll(NO_PROGRAM), (match) => match.slice(1).find(Boolean)).at(-1);

function lackOfMachine({ shouldBring }: InstallScript, output: string): string | undefined {
  const program = missingProgram(output);
  if (program && !shouldBring(program))
    return `it needs the program ${program}, which the sandbox does not have; install it, or choose an --image that has it`;
  const library = NO_LIBRARY.exec(output)?.slice(1).find(Boolean);
  return library && `it needs ${library} to compile, which this machine does not have`;
}

function lackOfSandbox(script: InstallScript, output: string, { earlier, node }: Setting): string | undefined {
  if (/\bEROFS\b|Read-only file system/.test(output))
    return 'it writes outside its install, where the sandbox is read-only';
  if (script.node && validRange(script.node) && !satisfies(node, script.node, { includePrerelease: true }))
    return `it failed on Node ${node}, and its package asks for ${script.node}`;
  const needed = earlier.find(
    ({ script: { folder, package: name }, ending }) =>
      (ending.kind !== 'ran' || ending.offline) && (folder === script.folder || output.includes(`/${name}/`)),
  )?.script;
  return needed && `it failed after the ${needed.event} script of ${needed.package} did not finish`;
}
