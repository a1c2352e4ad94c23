import { posix } from 'node:path';
import type { Hook } from '@plugproof/manifest-schema';
import { filesRun, inlineShellOf, isConditional, shellCommands } from '@plugproof/manifest-schema/internal';
import { firstLine, startedFiles } from '../packaging/code/started.ts';
import { defineRule, type Hit } from '../rule.ts';
import { foldAlike } from './fold.ts';

/** A shell drops the backslashes of an unquoted Windows path. */
const PERSONAL = /^(?:\/(?:Users|home)\/(?!linuxbrew\/|Shared\/)[\w.-]+\/|\/root\/|[A-Za-z]:[/\\]*Users)/;
/** Where one package manager, or one version of a runtime, puts its programs. */
const ONE_SETUP =
  /^\/(?:opt\/homebrew|usr\/local\/Cellar|home\/linuxbrew|nix\/store)\/|\/\.(?:nvm|pyenv|asdf)\/\w+\/.*\d\.\d/;

export const localPath = defineRule({
  id: 'hooks/local-path',
  severity: 'error',
  summary: "A hook runs a program or script by a path on its author's machine",
  why: 'No user has that path, so the hook fails each time that it fires.',
  fix: 'Name an interpreter without its folder, and a script from "${CLAUDE_PLUGIN_ROOT}".',
  needs: ['target'],
  check({ target }) {
    const inline = inlineShellOf(target).flatMap(({ command, at, example }) =>
      example ? [] : judge(pathsRun(command), { at, hosts: ['claude-code'] }),
    );
    // Settings that are called local are meant for one machine.
    const shared = target.hooks.filter(({ at }) => !at.file.endsWith('.local.json'));
    const commands = shared.flatMap(({ command, handler, hosts, ofProject }) => {
      const args = Array.isArray(handler?.args) ? handler.args.map(String) : undefined;
      return command ? judge(pathsRun(command.value, args), { at: command.at, hosts, ofProject }) : [];
    });
    const shebangs = startedFiles(target).flatMap(({ by, interpreter, files, path, hosts }) => {
      const program = by === 'hook' && !interpreter && /^#! *(\S+)/.exec(firstLine(files, path) ?? '')?.[1];
      return program ? judge([program], { at: { file: path, line: 1 }, hosts }) : [];
    });
    return foldAlike([...commands, ...inline, ...shebangs]);
  },
});

function pathsRun(line: string, args?: readonly string[]): string[] {
  const commands = args ? [[line, ...args].map((text) => ({ text, bare: '' }))] : shellCommands(line);
  if (isConditional(commands) || line.includes('||')) return [];
  return commands.flatMap((words) =>
    [...words.slice(0, 1), ...filesRun(words).map(({ word }) => word)].map(({ text }) => text),
  );
}

function judge(paths: readonly string[], { at, hosts, ofProject }: Pick<Hook, 'at' | 'hosts' | 'ofProject'>): Hit[] {
  const personal = paths.find((path) => PERSONAL.test(path));
  const path = personal ?? paths.find((one) => ONE_SETUP.test(one.slice(0, 300)));
  if (!path) return [];
  const where = personal ? "is in one user's home folder" : 'only some machines have';
  // A project may be set up for one container, whose user all its developers share.
  const severity = personal && !ofProject ? 'error' : 'warning';
  const fix = /\/bin\/[^/]+$/.test(path) ? `Let PATH find ${posix.basename(path)}.` : undefined;
  return [{ message: `the hook runs ${path}, which ${where}`, at, hosts, severity, fix }];
}
