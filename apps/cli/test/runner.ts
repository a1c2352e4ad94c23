// As much of a GitHub runner as our action and workflows use. Their scripts run for real; others' actions do not.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { runInNewContext } from 'node:vm';
import { CLI, findProgram, folder, REPOSITORY, symlink } from '@plugproof/testkit';
import { parse } from 'yaml';

export const read = (...path) => readFileSync(join(...path), 'utf8');
export const ACTION = parse(read(REPOSITORY, 'action.yml'));

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object ?? {}).map(([name, value]) => [name, change(value)]));

async function runScript(script, cwd, given) {
  const temp = folder({ output: '', summary: '' });
  const env = {
    PATH: `${dirname(process.execPath)}${delimiter}${process.env.PATH}`,
    HOME: temp,
    RUNNER_TEMP: temp,
    GITHUB_OUTPUT: join(temp, 'output'),
    GITHUB_STEP_SUMMARY: join(temp, 'summary'),
    ...given,
  };
  const args = ['--noprofile', '--norc', '-eo', 'pipefail', '-c', script];
  const child = spawn(findProgram('bash'), args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const lines = read(temp, 'output').split('\n').filter(Boolean);
  const outputs = Object.fromEntries(lines.map((line) => line.split('=')));
  return { status, stdout, stderr, outputs, summary: read(temp, 'summary') };
}

/** Runs the action's main step: its own script, with its own variables filled in from the inputs. */
export function runAction(inputs, cwd, env = {}) {
  const step = ACTION.runs.steps.find(({ id }) => id === 'run');
  const fill = (value) =>
    value.replace(/\$\{\{ inputs\.([\w-]+) \}\}/g, (_, name) => inputs[name] ?? ACTION.inputs[name].default);
  const GITHUB_ACTION_PATH = folder({
    action: symlink(join(REPOSITORY, 'action')),
    'apps/cli/dist/plugproof.cjs': symlink(CLI),
  });
  return runScript(step.run, cwd, { ...env, GITHUB_ACTION_PATH, ...mapValues(step.env, fill) });
}

/** Runs a workflow's jobs in order, or `only` one, with `cwd` as the checkout. Gives the steps that ran. */
export async function runWorkflow(name, cwd, { github, secrets = {}, env, only, shellOnly, artifact = folder() }) {
  const { jobs } = parse(read(cwd, '.github/workflows', name));
  const ran = [];
  const passed = (id) => ran.every(({ job, status }) => status === 0 || (id && job !== id));
  const orElse = (values, absent) => new Proxy(values, { get: (_, key) => values[key] ?? absent });
  const steps = orElse({}, { outputs: { reports: '' } });
  const context = { github, steps, secrets: orElse(secrets, ''), cancelled: () => false };
  // The expressions that we write mean the same in JavaScript.
  const fill = (value) => String(value).replace(/\$\{\{(.*?)\}\}/g, (_, code) => runInNewContext(code, context));
  for (const [job, { needs, if: wanted = true, steps: list }] of Object.entries(jobs)) {
    if ((only ?? job) !== job || fill(wanted) !== 'true' || (needs && !passed(needs))) continue;
    const workspace = list.some(({ uses }) => uses?.startsWith('actions/checkout@')) ? cwd : folder();
    for (const { id, if: condition = passed(job), uses = '', run, ...step } of list) {
      if (fill(condition) !== 'true') continue;
      const inputs = shellOnly ? {} : mapValues(step.with, fill);
      if (uses.startsWith('actions/upload-artifact@')) cpSync(inputs.path, artifact, { recursive: true });
      if (uses.startsWith('actions/download-artifact@')) cpSync(artifact, workspace, { recursive: true });
      if (!run && (shellOnly || !uses.includes('plugproof'))) continue;
      const result = await (run
        ? runScript(run, join(workspace, step['working-directory'] ?? ''), { ...env, ...mapValues(step.env, fill) })
        : runAction(inputs, workspace, env));
      if (id) steps[id] = { outputs: orElse(result.outputs, '') };
      ran.push({ ...result, job, name: id ?? step.name ?? run });
    }
  }
  return { ran, artifact, passed: passed(), log: ran.map(({ stdout, stderr }) => stdout + stderr).join('') };
}
