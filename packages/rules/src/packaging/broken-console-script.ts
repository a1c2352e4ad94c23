import { normalName, parseRequirement } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';
import {
  type ConsoleScript,
  definitionOf,
  moduleFile,
  type PythonPackage,
  pythonPackageOf,
} from '@plugproof/manifest-schema/internal';
import { defineRule } from '../rule.ts';

export const brokenConsoleScript = defineRule({
  id: 'packaging/broken-console-script',
  severity: 'error',
  summary: "A Python package's command names something that is missing, or an async function",
  why: 'The package builds and installs without a word, and the command then ends at once. A coroutine is made but never run. It is a warning for a command other than the server.',
  fix: 'Name a plain function of a module that is shipped, as "package.module:function".',
  needs: ['target'],
  *check({ target }) {
    const python = pythonPackageOf(target);
    for (const script of python?.scripts ?? []) {
      const fault = python && faultOf(script, python, target);
      if (!fault) continue;
      const { name, at } = script;
      const server = target.servers.find((each) => each.name === name && each.at.file === at.file)?.name;
      yield { ...fault, at, server, key: name, severity: server ? 'error' : 'warning' };
    }
  },
});

function faultOf({ name, module, callable }: ConsoleScript, python: PythonPackage, { files, origin }: Target) {
  if (module === '') return undefined;
  if (callable === '') return { message: `the script ${name} names ${module}, but no function in it` };
  const file = moduleFile(files, module);
  if (!file) {
    const isGenerated = ['', 'src/'].some((root) => files.leftOut(`${root}${module.replaceAll('.', '/')}.py`));
    if (isGenerated || mayBeElsewhere(module, python, files)) return undefined;
    const where = origin === 'folder' ? 'the project' : 'the package';
    return { message: `the script ${name} names the module ${module}, which is not in ${where}` };
  }
  const [first = ''] = callable.split('.');
  const definition = definitionOf(files, file, first);
  if (definition.kind === 'absent' && !moduleFile(files, `${module}.${first}`))
    return { message: `the script ${name} calls ${callable}, which ${definition.file} does not define` };
  if (definition.kind !== 'async' || first !== callable) return undefined;
  return {
    message: `the script ${name} calls ${callable}, which is async in ${definition.file}, so its body never runs`,
    fix: `Name a plain function that calls asyncio.run(${callable}()).`,
  };
}

/** The module may be a dependency's, or the build may rename a folder or compile it. */
function mayBeElsewhere(module: string, { pyproject }: PythonPackage, files: Target['files']): boolean {
  const [top = ''] = module.split('.');
  const requirements = pyproject.get('project', 'dependencies').texts();
  const isDependency = requirements.some((line) => normalName(parseRequirement(line)?.name ?? '') === normalName(top));
  const hasCode = files.files.some(({ path }) => path.endsWith('.py'));
  const tool = JSON.stringify(pyproject.get('tool').value ?? {}, (_, value) => (typeof value === 'bigint' ? 0 : value));
  const renames =
    /"package-dir":\{(?!"":"[^"]*"\})|"force-include"|"sources":\{"[^"]*":"|"hooks"|"maturin"|"scikit-build"/.test(
      tool,
    );
  return (
    isDependency || !hasCode || renames || ['setup.py', 'setup.cfg', 'meson.build'].some((file) => files.entry(file))
  );
}
