import { readLauncher } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';
import type { OwnPackage } from './packages.ts';
import { pythonName, TEMPLATE, VERSION, type VersionSite } from './site.ts';

/** Each argument of the target's servers that names this package with one exact version. */
export function launcherSites({ servers }: Target, { registry, name }: OwnPackage): VersionSite[] {
  const sites = new Map<string, VersionSite>();
  for (const { format, declared } of servers) {
    // A registry entry's command is made from its `version`, which is a site already.
    if (format === 'server-json') continue;
    const specs = launchedSpecs([declared.command?.value ?? '', ...declared.args.map(({ value }) => value)]);
    for (const [index, { value, at }] of declared.args.entries()) {
      if (value.length >= 300 || !/@|==/.test(value)) continue;
      const pin = new RegExp(`^(@?[\\w./-]+)(?:\\[[\\w,-]*\\])?(?:@|==)v?(${VERSION}|${TEMPLATE})$`);
      // The plugin's own script may pass an argument on to a launcher, so any that is a pin counts.
      const [, pinned = '', version] = pin.exec(specs.get(index) ?? value) ?? [];
      if (!version || !value.endsWith(version)) continue;
      if (registry === 'npm' ? pinned !== name : pythonName(pinned) !== pythonName(name)) continue;
      const manual = at.file.endsWith('.toml') ? 'change the pin' : undefined;
      sites.set(`${at.file}${at.pointer}`, { kind: 'launcher', version, at, manual });
    }
  }
  return [...sites.values()];
}

/** The packages that a command gives to a launcher, by argument. A wrapper such as `env` or `wsl` may stand before it. */
function launchedSpecs(words: readonly string[]): Map<number, string> {
  for (const [start, command] of words.entries()) {
    const launcher = readLauncher(command, words.slice(start + 1));
    if (launcher) return new Map(launcher.packages.map(({ arg, spec }) => [start + arg, spec]));
  }
  return new Map();
}
