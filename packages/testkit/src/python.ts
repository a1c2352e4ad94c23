import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, delimiter, dirname, join } from 'node:path';
import { folder, REPOSITORY } from './folders.ts';
import { findProgram, needs } from './programs.ts';

/** conda-forge's Python with `mcp`, `fastmcp` and `hatchling`, which `.ci/tools` installs. */
const PREFIX = join(REPOSITORY, '.tools/python');
const sha256 = (data) => createHash('sha256').update(data).digest('hex');

export const needsPython = () => (existsSync(PREFIX) ? needs('uv') : needs('uv', '.tools/python'));

/** The paths of a conda environment's libraries as wheels. They are packed once, and kept in the environment. */
export function repackedWheels(prefix = PREFIX) {
  const script = join(import.meta.dirname, 'repack-wheels.py');
  const state = sha256(readdirSync(join(prefix, 'conda-meta')).join() + readFileSync(script));
  const wheels = join(prefix, `wheels-${state.slice(0, 12)}`);
  if (!existsSync(wheels)) {
    const draft = mkdtempSync(`${wheels}-`);
    execFileSync(join(prefix, 'bin/python'), ['-I', script, draft]);
    try {
      renameSync(draft, wheels);
    } catch {
      // Another test file was quicker.
      rmSync(draft, { recursive: true });
    }
  }
  return readdirSync(wheels).map((name) => join(wheels, name));
}

/** Writes a wheel and gives its path. `scripts` maps a command to `module:function`; `metadata` is further header lines. */
export function wheelOf({ name, version = '1.0.0', requires = [], scripts = {}, metadata = [], files = {} }) {
  const stem = `${name.replaceAll('-', '_')}-${version}`;
  const headers = [`Name: ${name}`, `Version: ${version}`, ...requires.map((each) => `Requires-Dist: ${each}`)];
  const commands = Object.entries(scripts).map(([command, value]) => `${command} = ${value}\n`);
  const contents = {
    ...files,
    [`${stem}.dist-info/METADATA`]: `${['Metadata-Version: 2.1', ...headers, ...metadata].join('\n')}\n`,
    [`${stem}.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${stem}.dist-info/entry_points.txt`]: `[console_scripts]\n${commands.join('')}`,
  };
  const record = `${stem}.dist-info/RECORD`;
  const paths = [...Object.keys(contents), record];
  const cwd = folder({ ...contents, [record]: paths.map((path) => `${path},,\n`).join('') });
  const wheel = join(folder(), `${stem}-py3-none-any.whl`);
  const zip = 'import sys,zipfile\nwith zipfile.ZipFile(sys.argv[1],"w") as z: [z.write(p) for p in sys.argv[2:]]';
  execFileSync(join(PREFIX, 'bin/python'), ['-I', '-S', '-c', zip, wheel, ...paths], { cwd });
  return wheel;
}

/**
 * A loopback simple index of these wheels and source archives, by their paths. `publish` adds one, and `requests` lists
 * `METHOD /path`. With `login`, it demands that `USER:PASSWORD`. In `env`, uv and the Python of `prefix` come first on PATH, and uv knows only this index.
 */
export async function startIndex(files = [], { prefix = PREFIX, login = '' } = {}) {
  const published = new Map(files.map((path) => [basename(path), path]));
  const requests = [];
  const projectOf = (file) =>
    /^(.+?)-\d/
      .exec(file)[1]
      .toLowerCase()
      .replace(/[-_.]+/g, '-');
  const link = ([file, path]) => `<a href="../../files/${file}#sha256=${sha256(readFileSync(path))}">${file}</a>\n`;
  const server = createServer(({ method, url, headers: { authorization } }, response) => {
    requests.push(`${method} ${url}`);
    if (login && authorization !== `Basic ${btoa(login)}`) return response.writeHead(401).end();
    const [, area, name] = decodeURIComponent(url).split('/');
    const body =
      area === 'simple'
        ? [...published].flatMap((entry) => (projectOf(entry[0]) === name ? link(entry) : [])).join('')
        : published.has(name) && readFileSync(published.get(name));
    if (!body) return response.writeHead(404).end();
    const headers =
      area === 'simple' ? { 'content-type': 'text/html' } : { 'cache-control': 'max-age=3600, immutable' };
    response.writeHead(200, { ...headers, 'content-length': Buffer.byteLength(body) }).end(body);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/simple`;
  const home = folder();
  const env = {
    PATH: [join(prefix, 'bin'), dirname(findProgram('uv')), process.env.PATH].join(delimiter),
    HOME: home,
    XDG_CONFIG_HOME: join(home, '.config'),
    PIP_CONFIG_FILE: '/dev/null',
    UV_DEFAULT_INDEX: url,
  };
  const publish = (path) => void published.set(basename(path), path);
  return { url, env, requests, publish, close: () => server.close().closeAllConnections() };
}

/** A server that needs only the standard library, with `main()` as its entry. `before` runs first in that. */
export const pythonServer = ({ before = 'pass', tool = 'tide' } = {}) => `import json, os, sys

TOOL = {"name": "${tool}", "description": "Gives the next tide.", "inputSchema": {"type": "object", "properties": {}}}

def answer(method, params):
    if method == "initialize":
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "tides", "version": "1.0.0"}}
    if method == "tools/call" and params.get("name") == TOOL["name"]:
        return {"content": [{"type": "text", "text": "noon"}]}
    return {"ping": {}, "tools/list": {"tools": [TOOL]}}.get(method)

def main():
    ${before}
    for line in sys.stdin:
        try:
            request = json.loads(line)
            id, method = request["id"], request["method"]
            result = answer(method, request.get("params") or {})
        except Exception:
            continue
        error = {"code": -32602 if method == "tools/call" else -32601, "message": "unknown"}
        print(json.dumps({"jsonrpc": "2.0", "id": id, **({"error": error} if result is None else {"result": result})}), flush=True)

if __name__ == "__main__":
    main()
`;

/** A project whose in-tree back end needs no download. It runs `first`, and packs all below src/ but `private_*`. */
export const pythonProject = (name, { first = '', requires = [], more = '' } = {}) => {
  const [module, stem] = [name.replaceAll('-', '_'), `${name.replaceAll('-', '_')}-1.0.0`];
  const metadata = `Metadata-Version: 2.1\\nName: ${name}\\nVersion: 1.0.0\\n${requires.map((each) => `Requires-Dist: ${each}\\n`).join('')}`;
  return {
    'pyproject.toml': `[project]\nname = "${name}"\nversion = "1.0.0"\nkeywords = ["mcp"]\ndependencies = ${JSON.stringify(requires)}
[project.scripts]\n${name} = "${module}:main"
[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n${more}`,
    [`src/${module}/__init__.py`]: pythonServer(),
    'backend.py': `import pathlib, zipfile
${first}
def build_wheel(out):
    with zipfile.ZipFile(f"{out}/${stem}-py3-none-any.whl", "w") as wheel:
        for path in pathlib.Path("src").rglob("*.*"):
            if not path.name.startswith("private_"):
                wheel.write(path, path.relative_to("src"))
        wheel.writestr("${stem}.dist-info/METADATA", "${metadata}")
        wheel.writestr("${stem}.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("${stem}.dist-info/entry_points.txt", "[console_scripts]\\n${name} = ${module}:main\\n")
        wheel.writestr("${stem}.dist-info/RECORD", "")
`,
  };
};

/** Writes a project's source archive, as version 1.0.0, and gives its path. */
export function sourceArchiveOf(name, files) {
  const stem = `${name.replaceAll('-', '_')}-1.0.0`;
  const all = { 'PKG-INFO': `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0.0\n`, ...files };
  const cwd = folder(Object.fromEntries(Object.entries(all).map(([path, file]) => [`${stem}/${path}`, file])));
  execFileSync('tar', ['-czf', `${stem}.tar.gz`, stem], { cwd });
  return join(cwd, `${stem}.tar.gz`);
}
