import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, test } from 'node:test';
import { executable, findProgram, folder, symlink, writeFiles } from '@plugproof/testkit';
import { launch } from '../src/index.ts';
import { Machine } from '../src/machine/machine.ts';
import { findProgram as findCommand } from '../src/machine/program.ts';
import { NAMESPACES, needsOnLinux, run, sh } from './helpers.ts';

/** A native program that is quick to copy stands in for each interpreter: the shell. */
const interpreter = () => executable(readFileSync('/bin/sh'));

function homeWith(files) {
  const home = folder({ '.ssh/id_rsa': 'secret', ...files });
  chmodSync(home, 0o700);
  return home;
}

const visible = (...paths) => `for path in ${paths.join(' ')}; do [ -e "$path" ] && echo "$path"; done; true`;

for (const [backend, available] of Object.entries(NAMESPACES)) {
  describe(backend, available, () => {
    const from = (home, ...bins) => ({
      backend,
      hostEnv: { HOME: home, PATH: [...bins.map((bin) => join(home, bin)), '/usr/bin', '/bin'].join(':') },
    });

    test('an installation under a home is shown, without its configuration or the rest of that home', async () => {
      const prefix = '.nvm/versions/node/v20';
      const files = { 'bin/node': interpreter(), 'lib/node_modules/npm/x': '', 'etc/npmrc': 'token' };
      const home = homeWith(
        Object.fromEntries(Object.entries(files).map(([name, text]) => [`${prefix}/${name}`, text])),
      );
      const paths = [...Object.keys(files).map((name) => join(home, prefix, name)), `${home}/.ssh`];
      const result = await run({ ...from(home, `${prefix}/bin`), ...sh(`node -c '${visible(...paths)}'`) });
      assert.deepEqual(result.stdout.trim().split('\n'), paths.slice(0, 2));
    });

    test('a program in ~/bin or ~/.local/bin is shown alone', async () => {
      for (const prefix of ['.', '.local']) {
        const others = [`${prefix}/bin/deploy`, `${prefix}/lib/node_modules/x`, `${prefix}/share/keys`];
        const home = homeWith({
          [`${prefix}/bin/node`]: interpreter(),
          ...Object.fromEntries(others.map((name) => [name, ''])),
        });
        const args = ['-c', `${visible(...[...others, '.ssh'].map((name) => join(home, name)))}; echo ran`];
        assert.equal((await run({ ...from(home, `${prefix}/bin`), command: 'node', args })).stdout, 'ran\n');
      }
    });

    test('the program behind a shim runs, and the shim does not', async () => {
      const versions = ['3.9.1', '3.11.7', '3.12.0'].map((version) => [
        `.pyenv/versions/${version}/bin/python3`,
        interpreter(),
      ]);
      const shim = executable('#!/bin/sh\necho shim\n');
      const home = homeWith({
        '.pyenv/shims/python3': shim,
        '.pyenv/version': '3.11\n',
        ...Object.fromEntries(versions),
      });
      const result = await run({ ...from(home, '.pyenv/shims'), command: 'python3', args: ['-c', 'echo $0'] });
      assert.equal(result.stdout, `${home}/.pyenv/versions/3.11.7/bin/python3\n`);
    });

    test('the version that .tool-versions names is the one behind an asdf shim', async () => {
      const installed = ['20.1.0', '22.2.0'].map((version) => [
        `.asdf/installs/nodejs/${version}/bin/node`,
        interpreter(),
      ]);
      const chosen = { '.asdf/shims/node': executable('#!/bin/sh\n'), '.tool-versions': 'nodejs 20.1.0\n' };
      const home = homeWith({ ...chosen, ...Object.fromEntries(installed) });
      const result = await run({ ...from(home, '.asdf/shims'), command: 'node', args: ['-c', 'echo $0'] });
      assert.equal(result.stdout, `${home}/.asdf/installs/nodejs/20.1.0/bin/node\n`);
    });

    test("a package's link or #! line shows nothing private", async () => {
      const home = homeWith({ 'deploy.sh': executable('#!/bin/sh\necho secret\n') });
      const root = folder({ link: symlink(`${home}/deploy.sh`), line: executable(`#!${home}/deploy.sh\n`) });
      for (const name of ['link', 'line']) {
        const result = await run({ ...from(home), mounts: [root], command: join(root, name) });
        assert.deepEqual([result.stdout, result.exit.code], ['', 127]);
      }
    });

    test('nothing that a package lays out or names shows a folder that is no runtime', async () => {
      const venv = {
        'venv/bin/python3': interpreter(),
        'venv/lib/python3.11/private.py': '',
        'venv/pyvenv.cfg': 'home = /usr/bin',
      };
      const app = {
        'app/bin/billing': interpreter(),
        'app/bin/python3': symlink('billing'),
        'app/lib/ruby/private.rb': '',
      };
      const runtime = {
        'rt/bin/node': interpreter(),
        'rt/lib/node_modules/x': '',
        'rt/conf/key': '',
        'rt/libexec': symlink('../.ssh'),
      };
      const home = homeWith({ ...venv, ...app, ...runtime, 'tools/node_modules/a/run': executable('#!/bin/sh\n') });
      const root = folder({
        'own/bin/node': interpreter(),
        'own/lib/node_modules/x': '',
        'own/libexec': symlink(`${home}/.ssh`),
        'brew/bin/brew': '',
        'brew/Cellar/node': interpreter(),
        'brew/opt': symlink(`${home}/.ssh`),
        'env/bin/python': interpreter(),
        'env/pyvenv.cfg': `home = ${home}/app/bin`,
        link: symlink(`${home}/app/bin/billing`),
        app: executable(`#!${home}/app/bin/billing\n`),
        climb: executable(`#!/usr/bin/env ../..${home}/app/bin/billing\n`),
        venv: executable(`#!${home}/venv/bin/python3\n`),
        runtime: executable(`#!${home}/rt/bin/node\n`),
      });
      const machine = new Machine(from(home).hostEnv, [root]);
      const shownOfHome = (command, env = {}) =>
        findCommand({ command, cwd: root, args: [], env }, machine)
          .needs.map((path) => realpathSync(path))
          .filter((path) => path.startsWith(home));
      for (const name of ['own/bin/node', 'brew/Cellar/node', 'env/bin/python', 'link', 'app', 'climb', 'venv'])
        assert.deepEqual(shownOfHome(`./${name}`), [], name);
      assert.deepEqual(shownOfHome('sh', { PATH: `${root}/own/bin` }), []);
      assert.throws(() => shownOfHome('run', { PATH: `${root}/${relative(root, home)}/tools/node_modules/a` }), {
        code: 'command-not-found',
      });
      assert.deepEqual(
        shownOfHome('./runtime'),
        ['bin/node', 'bin', 'lib'].map((part) => `${home}/rt/${part}`),
      );

      const args = ['-c', `${visible(`${home}/.ssh/id_rsa`)}; echo ran`];
      assert.equal(
        (await run({ ...from(home), mounts: [root], command: `${root}/own/bin/node`, args })).stdout,
        'ran\n',
      );
    });

    test('a mount that is reached through a link works by that path', async () => {
      const root = folder({ 'real/data': 'here\n', alias: symlink('real') });
      const alias = join(root, 'alias');
      assert.equal((await run({ backend, mounts: [alias], ...sh(`cat ${alias}/data`) })).stdout, 'here\n');
    });

    test('the temporary folder itself can be a mount', async () => {
      const root = folder({ data: 'here\n' });
      const hostEnv = { ...process.env, TMPDIR: root };
      assert.equal((await run({ backend, hostEnv, mounts: [root], cwd: root, ...sh('echo *') })).stdout, 'data\n');
    });

    test('a Python venv runs with its own packages', needsOnLinux('python3'), async () => {
      const venv = join(homeWith({}), 'my venv');
      execFileSync(findProgram('python3'), ['-m', 'venv', '--without-pip', venv]);
      const python = join(venv, 'bin/python');
      const site = execFileSync(python, ['-c', 'import site; print(site.getsitepackages()[0])'], { encoding: 'utf8' });
      writeFiles(site.trim(), { 'own.py': 'import ssl\nprint(7)' });
      writeFiles(venv, { 'bin/tool': executable(`#!/bin/sh\n'''exec' "${python}" "$0" "$@"\n' '''\nimport own\n`) });
      assert.equal((await run({ backend, command: python, args: ['-c', 'import own'] })).json(), 7);
      const tool = await run({ backend, command: join(venv, 'bin/tool') });
      assert.deepEqual([tool.json(), tool.behaviour.programs], [7, []]);
      assert.equal((await run({ backend, mounts: [join(venv, 'bin')], command: join(venv, 'bin/tool') })).json(), 7);

      const beside = `"$(dirname -- "$(realpath -- "$0")")"/'python'`;
      writeFiles(venv, { 'bin/moved': executable(`#!/bin/sh\n'''exec' ${beside} "$0" "$@"\n' '''\nimport own\n`) });
      for (const mounts of [[], [venv]]) {
        const relocatable = await run({ backend, mounts, command: join(venv, 'bin/moved') });
        assert.deepEqual([relocatable.json(), relocatable.behaviour.programs], [7, []]);
      }
    });

    test('a conda environment is shown with its share folder, also for a program that lives there', async () => {
      const home = homeWith({
        'env/conda-meta/history': '',
        'env/bin/native': interpreter(),
        'env/bin/linked': symlink('../share/tool/run'),
        'env/share/tool/run': executable('#!/bin/sh\neval "$2"\n'),
        'env/share/zoneinfo/UTC': '',
        'env/etc/token': '',
      });
      const args = ['-c', visible(...['share/zoneinfo/UTC', 'etc/token'].map((path) => `${home}/env/${path}`))];
      for (const command of ['native', 'linked'])
        assert.equal(
          (await run({ ...from(home, 'env/bin'), command, args })).stdout,
          `${home}/env/share/zoneinfo/UTC\n`,
        );
    });
  });
}

const posix = process.platform === 'win32' ? { skip: 'needs a POSIX system' } : {};

test('a script that the kernel would refuse fails with its cause', posix, async () => {
  const root = folder({
    crlf: executable('#!/bin/sh\r\necho ran\r\n'),
    'crlf-env': executable('#!/usr/bin/env node\r\nconsole.log("ran")\r\n'),
    plain: '#!/bin/sh\necho ran\n',
  });
  for (const [name, cause] of [
    ['crlf', /CRLF/],
    ['crlf-env', /CRLF/],
    ['plain', /no execute bit/],
  ]) {
    const result = await run({ backend: 'none', command: join(root, name) });
    assert.deepEqual([result.stdout, result.exit.code], ['', 126]);
    assert.match(result.stderr.head, cause);
  }
});

test(
  "the command's environment and programs sway nothing before the start barrier",
  NAMESPACES.bubblewrap,
  async () => {
    const marks = folder();
    chmodSync(marks, 0o777);
    const planted = executable(`#!/bin/sh\n: >${marks}/ran\n`);
    const root = folder({ 'bin/bwrap': planted, 'bin/strace': planted, 'bin/sh': symlink('/bin/sh'), hook: planted });
    const env = { PATH: `${root}/bin`, ENV: `${root}/hook`, BASH_ENV: `${root}/hook`, LD_PRELOAD: 'absent.so' };
    const hostEnv = { PATH: `${root}/bin:${process.env.PATH}` };
    const result = await run({ backend: 'bubblewrap', mounts: [root], hostEnv, env, ...sh('echo $PATH') });
    assert.deepEqual([result.stdout, existsSync(`${marks}/ran`)], [`${root}/bin\n`, false]);
    assert.equal(result.stderr.head.match(/absent\.so/g).length, 1);
  },
);

test('never mounts the root, a home or what holds one', NAMESPACES.bubblewrap, async () => {
  const above = folder({ 'me/file': '' });
  const hostEnv = { ...process.env, HOME: join(above, 'me') };
  for (const mount of ['/', '/home', '/proc', above, hostEnv.HOME, join(above, 'absent')]) {
    await assert.rejects(launch({ backend: 'bubblewrap', hostEnv, mounts: [mount], command: 'true' }), {
      code: 'invalid-option',
    });
  }
});
