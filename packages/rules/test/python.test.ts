import { testRule } from '@plugproof/testkit/rules';
import { brokenConsoleScript } from '../src/packaging/broken-console-script.ts';
import { noConsoleScript } from '../src/packaging/no-console-script.ts';

const pyproject = (scripts, more = '') => ({
  'pyproject.toml': `[project]\nname = "tides"\nversion = "1.0.0"\ndependencies = ["mcp<2"]\n${scripts && `[project.scripts]\n${scripts}\n`}${more}`,
});
const project = (entry, code, files = {}) => ({
  ...pyproject(`tides = "${entry}"`),
  'src/tides/__init__.py': code,
  ...files,
});
const listed = (more = {}) => ({
  'server.json': {
    name: 'com.example/tides',
    description: 'Tides',
    version: '1.0.0',
    packages: [{ registryType: 'pypi', identifier: 'tides', version: '1.0.0', transport: { type: 'stdio' }, ...more }],
  },
});
const ASYNC = 'async def main():\n    pass\n';
const SERVER = 'from fastmcp import FastMCP\nmcp = FastMCP("tides")\n';
const RUNS = `${SERVER}if __name__ == "__main__":\n    mcp.run()\n`;

testRule(brokenConsoleScript, {
  passes: [
    project('tides:main', 'def main(): ...\n'),
    project('tides:mcp.run', SERVER),
    project('tides:main', 'from .server import *\n'),
    project('tides:main', `@click.command(\n    name="x",\n)\n${ASYNC}`),
    project('tides:main', `${ASYNC}main = synchronous(main)\n`),
    project('tides:main', `class A:\n    async def main(self): ...\n\ndef main(): ...\n`),
    project('tides:cli.main', '', { 'src/tides/cli.py': 'def main(): ...\n' }),
    project('tides.fast:main', '', { 'src/tides/fast.cpython-313-x86_64-linux-gnu.so': '' }),
    project('mcp.cli:app', ''),
    {
      ...pyproject('tides = "tides.cli:main"', '[tool.setuptools.package-dir]\ntides = "lib"'),
      'lib/cli.py': 'def main(): ...',
    },
  ],
  fails: [
    {
      files: project('tides:main', `\uFEFF${ASYNC.replaceAll('\n', '\r\n')}`),
      message: /async/,
      at: '/project/scripts/tides',
      severity: 'error',
    },
    {
      files: project('tides:main', 'from .a import (\n  b,\n  serve as main,\n)\n', {
        'src/tides/a.py': 'async def serve(): ...',
      }),
      message: /async in src\/tides\/a\.py/,
    },
    { files: project('tides.server:main', ''), message: /module tides\.server/ },
    { files: project('tides:run', 'def main(): ...\n'), message: /does not define/ },
    ...[
      {
        'setup.py': `# name="old"\r\nsetup(name="tides", install_requires=[\r\n  "mcp<2",  # it's the SDK\r\n],\r\n  entry_points={"console_scripts": ["tides-sse=tides:sse", "tides-stdio = tides:main"]})`,
      },
      {
        'setup.cfg': '[metadata]\nname = tides\n[options.entry_points]\nconsole_scripts =\n  tides = tides:main\n',
        'requirements.txt': 'httpx\nmcp[cli]<2\n',
      },
    ].map((setup) => ({
      files: { ...setup, 'tides.py': `def sse(): ...\n${ASYNC}` },
      message: /async/,
      severity: 'error',
    })),
    { files: project('tides', ''), message: /no function/ },
    {
      files: project('tides:main', 'def main(): ...', pyproject('tides = "tides:main"\ntool = "gone:main"')),
      severity: 'warning',
    },
  ],
});

testRule(noConsoleScript, {
  passes: [
    { ...pyproject('tides = "tides:main"'), ...listed() },
    {
      ...pyproject('serve = "tides:main"'),
      ...listed({
        runtimeArguments: [
          { type: 'named', name: '--from', value: 'tides' },
          { type: 'positional', value: 'serve' },
        ],
      }),
    },
    { ...pyproject(''), 'client.py': 'from mcp import ClientSession\n', 'SKILL.md': '' },
    {
      '.claude-plugin/plugin.json': { name: 'tides' },
      'server/pyproject.toml': pyproject('')['pyproject.toml'],
      'server/main.py': RUNS,
    },
  ],
  fails: [
    { files: { ...pyproject(''), ...listed(), 'server.py': RUNS }, severity: 'error' },
    { files: { ...pyproject(''), 'server.py': SERVER }, severity: 'error' },
    { files: { ...pyproject(''), 'server.py': RUNS }, severity: 'warning' },
    { files: { ...pyproject('serve = "tides:main"'), ...listed() }, message: /start "tides", but .* "serve"/ },
  ],
});
