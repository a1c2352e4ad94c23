// Gives faulty servers to the real Claude Code and Codex, confined and offline, and prints what each made of them.
//
//   node --import tsx packages/runtime-probe/test/hosts/try.ts [FAULT…]
//
// With no argument it tries every fault that is an error or a warning, which takes some minutes.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { findProgram, REPOSITORY } from '@plugproof/testkit';
import { realHosts } from '@plugproof/testkit/hosts';
import { ON_STDIO, OVER_HTTP } from '../faults.ts';

const SERVERS = join(REPOSITORY, 'packages/testkit/servers');
const MODEL = join(REPOSITORY, 'packages/testkit/src/scripted');
const HERE = join(REPOSITORY, 'packages/runtime-probe/test/hosts');
const SERVERS_PER_RUN = 20;

const chosen = process.argv.slice(2);
const isWanted = ([fault, severity, ...args]) =>
  !args.includes('--oauth') && (chosen.length > 0 ? chosen.includes(fault) : severity !== 'note');

const toCase =
  (http) =>
  ([fault, , ...flags]) => {
    const args = [fault, ...flags];
    const label = [...args, ...(http ? ['(HTTP)'] : [])].join(' ');
    return { label, http, args: [join(SERVERS, http ? 'faulty-http.mjs' : 'faulty.mjs'), ...args] };
  };

/** A sound server of each era, to show which eras a host speaks. */
const CONTROLS = [['sound'], ['sound', '', '--era=modern']];
const cases = [
  ...[...CONTROLS, ...ON_STDIO.filter(isWanted)].map(toCase(false)),
  ...[...CONTROLS, ...OVER_HTTP.filter(isWanted)].map(toCase(true)),
];

async function tryOn(host, batch) {
  const servers = JSON.stringify(Object.fromEntries(batch.map((one, index) => [`s${index}`, one])));
  const program = realpathSync(findProgram(host));
  const child = realHosts(SERVERS, MODEL, HERE, program.replace(/(?<=\/node_modules)\/.*/, '')).start('node', [
    ...[join(HERE, 'in-sandbox.mjs'), host, program, servers],
  ]);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  if (stdout === '') throw new Error(`${host} gave no outcome: ${stderr.slice(-2000)}`);
  return JSON.parse(stdout).map(describe);
}

function describe({ tools, result }) {
  if (tools.length === 0) return 'no tools';
  const call = /\\"text\\":\\"example\\"/.test(result) ? 'the call works' : `the call gave ${result?.slice(0, 160)}`;
  return `${tools.slice(0, 4).join(', ')}; ${call}`;
}

for (let start = 0; start < cases.length; start += SERVERS_PER_RUN) {
  const batch = cases.slice(start, start + SERVERS_PER_RUN);
  const [claude, codex] = [await tryOn('claude', batch), await tryOn('codex', batch)];
  for (const [index, { label }] of batch.entries())
    console.log(`${label}\n  Claude Code: ${claude[index]}\n  Codex:       ${codex[index]}`);
}
