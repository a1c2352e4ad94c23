import type { Target } from '@plugproof/manifest-schema';
import type { OwnPackage } from './packages.ts';
import { pythonName, VERSION, type VersionSite } from './site.ts';

/** Each argument of the target's servers that names this package with one exact version. */
export function launcherSites({ servers }: Target, { registry, name }: OwnPackage): VersionSite[] {
  const sites = new Map<string, VersionSite>();
  for (const { format, declared } of servers) {
    // A registry entry's command is made from its `version`, which is a site already.
    if (format === 'server-json') continue;
    for (const { value, at } of declared.args) {
      if (!value.includes('@') && !value.includes('==')) continue;
      const pin = new RegExp(`^(?:--package=|--from=|npm:)?(@?[\\w./-]+)(?:\\[[\\w,-]*\\])?(?:@|==)v?(${VERSION})$`);
      const [, pinned = '', version] = (value.length < 300 && pin.exec(value)) || [];
      if (!version || (registry === 'npm' ? pinned !== name : pythonName(pinned) !== pythonName(name))) continue;
      const manual = at.file.endsWith('.toml') ? 'change the pin' : undefined;
      sites.set(`${at.file}${at.pointer}`, { kind: 'launcher', version, at, manual });
    }
  }
  return [...sites.values()];
}
