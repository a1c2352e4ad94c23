import { loadTargets } from '@plugproof/engine/internal';
import { folder } from '@plugproof/testkit';

/** Puts the fixture's name in. Codex keeps servers in one namespace, so theirs are made unique too. */
export function named(content, name) {
  if (typeof content !== 'string' && content.constructor !== Object) return content;
  const text = typeof content === 'string' ? content : JSON.stringify(content);
  return text.replace(/"(s|d|ok)":/g, '"NAME-$1":').replaceAll('NAME', name);
}

/** One repository that lists every plugin in these marketplace files. A fixture's `entry` adds to its listing. */
export function marketplaceOf(
  plugins,
  listedIn = ['.agents/plugins/marketplace.json', '.claude-plugin/marketplace.json'],
) {
  const files = {};
  const entries = Object.entries(plugins).map(([name, { entry, ...own }]) => {
    for (const [path, content] of Object.entries(own))
      files[`p/${name}/${path.replace('NAME', name)}`] = named(content, name);
    return JSON.parse(named({ name, source: `./p/${name}`, ...entry }, name));
  });
  const marketplace = { name: 'm', owner: { name: 'Owner' }, plugins: entries };
  return folder({
    ...files,
    ...Object.fromEntries(listedIn.map((file) => [file, marketplace])),
  });
}

export async function targetsFor(root, host) {
  const { targets } = await loadTargets(['.'], { hosts: [host] }, { cwd: root, env: process.env });
  return new Map(await Promise.all(targets.map(async (found) => [found.candidate.dir, await found.read()])));
}

/** The fixtures on which we and the host differ. */
export const disagreements = (real, predict) =>
  [...real]
    .filter(([name, parts]) => String(predict(name)) !== String(parts))
    .map(([name, parts]) => `${name}: we say [${predict(name)}], the host [${parts}]`);

export const marketplaceVerdict = ({ problems }) =>
  ['reject', 'skip'].find((effect) => problems.some((problem) => problem.effect === effect)) ?? 'whole';

/** What we say that the host loads, in the terms of `observe.ts`. */
export function prediction(target, host) {
  // A plugin that brings nothing does install.
  if (target.problems.some(({ effect, message }) => effect === 'reject' && !message.includes('finds nothing')))
    return false;
  // Codex is only seen to list its hooks. The others are seen to run them.
  const fails = (hook) =>
    host !== 'codex' &&
    target.problems.some(
      ({ effect, at }) => effect === 'skip' && at.pointer === hook.command?.at.pointer && at.pointer,
    );
  return [
    ...target.components.filter(({ kind }) => kind !== 'app').map(({ kind }) => (kind === 'agent' ? 'agent' : 'skill')),
    ...target.components
      .filter(
        ({ file }) =>
          host === 'claude-code' &&
          target.problems.some(({ effect, at }) => effect === 'skip' && at.file === file && file.endsWith('.md')),
      )
      .map(() => 'blank'),
    ...target.hooks
      .filter((hook) => /^sessionStart$/i.test(hook.event) && (hook.command || host !== 'copilot-cli') && !fails(hook))
      .map(() => 'hook'),
    ...target.servers.filter((server) => server.launch).map(() => 'server'),
  ].sort();
}
