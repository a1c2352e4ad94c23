// The small text formats of Python packaging, which both the readers and the installer need.

/** Two names that give the same result are one project (PEP 503). */
export const normalName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

export interface PythonRequirement {
  readonly name: string;
  readonly extras: readonly string[];
  /** Such as `>=1.2,<2`. Empty for any version. */
  readonly specifier: string;
  readonly url?: string;
  readonly marker?: string;
}

const REQUIREMENT =
  /^([a-z\d](?:[\w.-]*[a-z\d])?) *(?:\[([\w., -]*)\] *)?(?:@ *(\S+) *|\(?((?:[<>=!~]=?=? *[\w.*+!-]+[, ]*)*)(?:\) *)?)(?:; *([\w .<>=!~'"()*,+-]+))?$/i;

/** Reads a PEP 508 requirement. Undefined for all else that an installer would take, such as a path or an option. */
export function parseRequirement(text: string): PythonRequirement | undefined {
  const match = text.length <= 2000 && REQUIREMENT.exec(text.trim().replace(/[ \t]+/g, ' '));
  const [, name, extras = '', url, specifier = '', marker] = match || [];
  if (!name || /\.(?:whl|zip|tar|tgz|gz|bz2|xz|zst)$/i.test(name) || marker?.includes(' -')) return undefined;
  const list = extras.split(/[, ]+/).filter(Boolean).map(normalName);
  return { name, extras: list, specifier: specifier.replace(/ |,\s*$/g, ''), url, marker };
}

/** The headers of a METADATA or PKG-INFO file. The result gives all values of a header, by its lower-case name. */
export function readHeaders(text: string): (name: string) => string[] {
  const [head = ''] = text.split(/\r?\n\r?\n/, 1);
  const lines = head.replace(/\r?\n[ \t]+/g, ' ').split(/\r?\n/);
  return (name) =>
    lines.flatMap((line) => (line.toLowerCase().startsWith(`${name}:`) ? line.slice(name.length + 1).trim() : []));
}

/** One section of an INI file, such as entry_points.txt or pip.conf. An indented line continues a value. */
export function iniSection(text: string, section: string): Map<string, string> {
  const entries = new Map<string, string>();
  let [current, key, indent] = ['', '', 0];
  for (const line of text.split(/\r?\n/)) {
    const [content, depth] = [line.trim(), line.search(/\S/)];
    const sign = content.search(/[=:]/);
    if (/^(?:[#;]|$)/.test(content)) continue;
    if (key && depth > indent) entries.set(key, `${entries.get(key)}\n${content}`.trim());
    else if (content.startsWith('[')) [current, key] = [content.slice(1, content.indexOf(']')), ''];
    else if (current === section && sign > 0) {
      [key, indent] = [content.slice(0, sign).trim(), depth];
      entries.set(key, content.slice(sign + 1).trim());
    }
  }
  return entries;
}

/** The folder of a wheel's metadata, among the names at its root. */
export const distInfoIn = (names: readonly string[] = []): string | undefined =>
  names.find((name) => name.endsWith('.dist-info'));

/** The files of its own that a launcher such as `uv run` takes requirements from. */
export interface LocalCode<Path> {
  /** A folder to build and install, as for `uvx --from PATH`. */
  readonly package?: Path;
  /** The folders from which to look upwards for a project, in order. */
  readonly projectFrom?: readonly Path[];
  /** A script, whose inline metadata takes the place of any project. */
  readonly script?: Path;
  /** A requirements file. */
  readonly requirements?: Path;
  readonly extras: readonly string[];
  /** The project's development dependencies are installed too. */
  readonly dev?: boolean;
}

/** What a project declares for setuptools alone, as far as its text tells. A value that code computes is left out. */
export interface SetupProject {
  /** `setup.cfg` if that has the name, or else `setup.py`. */
  readonly file: string;
  readonly name?: string;
  readonly version?: string;
  readonly requiresPython?: string;
  readonly requires: readonly string[];
  /** Each command with its `module:function`. */
  readonly scripts: readonly (readonly [name: string, value: string])[];
}

const STRING = String.raw`(?:"[^"\n\\]*"|'[^'\n\\]*')`;
const LIST = String.raw`\[(?:\s|,|#.*\n|${STRING})*\]`;

/** The strings of a setting that is one string, or a list of nothing else. */
function literals(code: string, key: string): string[] {
  const value = new RegExp(`${key}\\s*(${STRING}|${LIST})(?=\\s*[,)}])`).exec(code)?.[1] ?? '';
  const pieces = value.match(new RegExp(`#.*|${STRING}`, 'g')) ?? [];
  return pieces.flatMap((piece) => (piece.startsWith('#') ? [] : piece.slice(1, -1)));
}

export function readSetup(textOf: (file: string) => string | undefined): SetupProject {
  const script = (textOf('setup.py') ?? '').replaceAll('\r\n', '\n').replace(/^[ \t]*#.*/gm, '');
  const call = script.slice(Math.max(0, script.search(/\bsetup\(/)));
  const config = textOf('setup.cfg') ?? '';
  const setting = (section: string, key: string, inCode = `\\b${key} *=`) => {
    const lines = iniSection(config, section).get(key)?.split('\n');
    return lines?.filter((line) => !/^(?:attr|file):/.test(line)) ?? literals(call, inCode);
  };
  const scripts = setting('options.entry_points', 'console_scripts', `\\bconsole_scripts["']? *[:=]`);
  return {
    file: script === '' || iniSection(config, 'metadata').has('name') ? 'setup.cfg' : 'setup.py',
    name: setting('metadata', 'name')[0],
    version: setting('metadata', 'version')[0],
    requiresPython: setting('options', 'python_requires')[0],
    requires: setting('options', 'install_requires'),
    scripts: scripts.flatMap((line) => {
      const [name, value] = line.split('=').map((part) => part.trim());
      return name && value ? [[name, value] as const] : [];
    }),
  };
}
