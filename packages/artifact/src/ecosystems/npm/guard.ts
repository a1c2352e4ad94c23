/** The variable that limits how many bytes npm reads from a file at once. */
export const READ_LIMIT = 'PLUGPROOF_READ_LIMIT';

/**
 * Loaded into npm before it starts.
 *
 * npm 10 builds a git or folder dependency with its scripts even when told to ignore them. Nothing that we ask of npm
 * needs a second process, so it loses the means to start one.
 *
 * It also may not look at a dependency that is a URL, or a file outside its project. npm's own `allow-remote` would
 * do for the first, but older versions lack it, and with it no package that has a shrinkwrap installs.
 *
 * npm reads 16 MiB of a tarball at a time and inflates all of that in one step. Shorter reads keep a very dense tarball
 * from taking as much memory as it expands to.
 */
export const GUARD = `const refusal = (code) => Object.assign(new Error('plugproof does not allow this dependency'), { code });

const childProcess = require('node:child_process');
childProcess.ChildProcess.prototype.spawn = childProcess.spawnSync = childProcess.execSync = childProcess.execFileSync = () => {
  throw refusal('EALLOWGIT');
};

const readLimit = Number(process.env.${READ_LIMIT});
if (readLimit > 0) {
  const fs = require('node:fs');
  fs.read = new Proxy(fs.read, {
    apply: (read, self, args) => read.apply(self, args[3] > readLimit ? args.with(3, readLimit) : args),
  });
}

const Module = require('node:module');
const load = Module._load;
const project = process.cwd() + require('node:path').sep;
let guarded;
Module._load = function (request) {
  const loaded = load.apply(this, arguments);
  if (request === 'pacote' && loaded.manifest && loaded !== guarded) {
    guarded = loaded;
    const { manifest } = loaded;
    loaded.manifest = async (spec, options) => {
      if (spec.type === 'git') throw refusal('EALLOWGIT');
      if (spec.type === 'remote') throw refusal('EALLOWREMOTE');
      if ((spec.type === 'file' || spec.type === 'directory') && !spec.fetchSpec.startsWith(project)) throw refusal('EALLOWFILE');
      return manifest(spec, options);
    };
  }
  return loaded;
};
`;
