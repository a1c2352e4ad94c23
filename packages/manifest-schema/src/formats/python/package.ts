import type { JsonObject, Place, Snapshot } from '@plugproof/core';
import { distInfoIn, iniSection, normalName, readSetup } from '@plugproof/core/internal';
import { Field } from '../../field.ts';
import type { Target } from '../../model.ts';
import { textOf } from '../../text-file.ts';
import { registryInputs } from '../server-json/own-package.ts';
import { moduleFile } from './modules.ts';

export interface ConsoleScript {
  readonly name: string;
  readonly module: string;
  /** What is called, such as `main` or `app.run`. Empty if the entry names only a module. */
  readonly callable: string;
  readonly at: Place;
}

export interface PythonPackage {
  readonly name: string;
  readonly pyproject: Field;
  /** Undefined when only a build can tell. */
  readonly scripts?: readonly ConsoleScript[];
  /** The command that the `server.json` beside it has clients start. */
  readonly listedCommand?: string;
}

export function pythonPackageOf(target: Target): PythonPackage | undefined {
  const reading = target.readings.find(({ format }) => format === 'python');
  if (!reading?.name) return undefined;
  const name = reading.name.value;
  const pyproject = new Field(reading.manifest?.value, 'pyproject.toml');
  const listedCommand = registryInputs(target, name, 'pypi')?.command;
  return { name, pyproject, scripts: consoleScripts(target.files, reading.manifest?.value), listedCommand };
}

export function consoleScripts(files: Snapshot, pyproject?: JsonObject): ConsoleScript[] | undefined {
  const script = (name: string, value: string, at: Place) => {
    const [module = '', callable = ''] = value
      .replace(/\[.*/, '')
      .split(':')
      .map((part) => part.trim());
    return { name, module, callable, at };
  };
  const info = distInfoIn(files.list(''));
  const root = new Field(pyproject, 'pyproject.toml');
  const tables = info ? [] : [root.get('project', 'scripts'), root.get('tool', 'poetry', 'scripts')];
  const declared = tables.flatMap((table) => table.members());
  if (declared.length > 0)
    return declared.map((each) => script(each.name, each.text ?? each.get('callable').text ?? '', each.at));
  const isList = (path: string) => /^(?:[^/]+\/)?[^/]+\.egg-info\/entry_points\.txt$/.test(path);
  const file = info ? `${info}/entry_points.txt` : files.files.find(({ path }) => isList(path))?.path;
  const listed = [...iniSection((file && textOf(files, file)) || '', 'console_scripts')];
  if (file && listed.length > 0) return listed.map(([name, value]) => script(name, value, { file }));
  const isStatic = root.get('project').present && !root.get('project', 'dynamic').texts().includes('scripts');
  const setup = info || isStatic ? undefined : readSetup((path) => textOf(files, path));
  if (setup?.scripts.length) return setup.scripts.map(([name, value]) => script(name, value, { file: setup.file }));
  // A wheel may also bring a program as a plain file.
  const hasPrograms = info && files.list(info.replace(/dist-info$/, 'data/scripts'));
  return (info ? hasPrograms : !isStatic && !root.get('tool', 'poetry').present) ? undefined : [];
}

/** The script that uvx would start, or else the likeliest. */
export function chooseScript(scripts: readonly ConsoleScript[], name: string): ConsoleScript | undefined {
  const stdio = scripts.filter((each) => !/(?:^|[-_])(?:sse|http)(?:$|[-_])/.test(each.name));
  return (
    scripts.find((each) => normalName(each.name) === normalName(name)) ??
    stdio.find((each) => each.name.includes('mcp')) ??
    scripts.find((each) => each.name.includes('mcp')) ??
    stdio[0] ??
    scripts[0]
  );
}

/** The files of a project's folder that its wheel is likely to hold. Undefined when its layout does not tell. */
export function wheelFilesOf(target: Target): string[] | undefined {
  const { scripts = [] } = (target.origin === 'folder' && pythonPackageOf(target)) || {};
  const roots = scripts.flatMap(({ module }) => {
    const [top = ''] = module.split('.');
    const file = moduleFile(target.files, module);
    const above = file && `/${file}`.slice(1, `/${file}`.lastIndexOf(`/${module.replaceAll('.', '/')}`) + 1);
    return above === undefined ? [] : above || `${top}/`;
  });
  if (roots.length === 0) return undefined;
  const isModule = (path: string) =>
    /^[^/]+\.py$/.test(path)
      ? roots.some((root) => !target.files.list(root.slice(0, -1)))
      : roots.some((root) => path.startsWith(root));
  return target.files.files
    .map(({ path }) => path)
    .filter((path) => isModule(path) || /^readme(?:\.\w+)?$/i.test(path));
}
