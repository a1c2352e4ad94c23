import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The name, version and licence text of every package that one of these files belongs to. */
export function licencesOf(inputs: readonly string[]): string {
  const folders = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path.replaceAll('\\', '/'))?.[0] ?? []),
  );
  const entries = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|copying|notice)/i.test(file));
    const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
    return `${name} ${version} (${license})\n\n${texts.join('\n\n') || 'The package ships no licence text.'}\n`;
  });
  return ['plugproof bundles these packages.\n', ...new Set(entries.sort())].join(`\n${'-'.repeat(80)}\n`);
}
