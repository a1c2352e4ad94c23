import type { Field } from '../../field.ts';
import { listingField } from '../../listings.ts';
import type { Listing } from '../../model.ts';
import type { Problems } from '../../problems.ts';

/** What an entry adds to a manifest. It cannot add servers. */
const ADDED = ['skills', 'commands', 'agents', 'hooks', 'outputStyles'];

/** What a plugin's manifest and its marketplace entries declare between them. */
export class Declarations {
  readonly entries: readonly Field[];

  /** `manifest` is absent when the plugin has none, and its entry stands in for one. */
  constructor(
    log: Problems,
    private readonly manifest: Field | undefined,
    listings: readonly Listing[],
  ) {
    this.entries = listings.filter(({ format }) => format === 'claude-code-marketplace').map(listingField);
    for (const entry of this.entries) checkEntry(log, entry, manifest !== undefined);
  }

  /** Every value given for a component. Null is among them, because the host refuses it. */
  all(key: string): Field[] {
    const added = this.manifest && !ADDED.includes(key) ? [] : this.entries.map((entry) => entry.get(key));
    return [
      ...(this.manifest ? [this.manifest.get(key)] : []),
      ...added.filter((field) => key !== 'hooks' || field.object),
    ].flatMap((field) => (field.value === null ? field : field.oneOrMany()));
  }

  /** Whether the default folder of commands or agents is left out. An entry's list only adds to it. */
  replacesDefault(key: string): boolean {
    return this.manifest?.get(key).present ?? false;
  }

  /** Entries that share the marketplace's own folder each get only the skills that they list. */
  get picksSkills(): boolean {
    return (
      this.entries.length > 0 &&
      this.entries.every((entry) => entry.file.startsWith('.claude-plugin/') && entry.get('skills').present)
    );
  }
}

function checkEntry(log: Problems, entry: Field, hasManifest: boolean): void {
  const [strict, hooks, servers] = [entry.get('strict'), entry.get('hooks'), entry.get('mcpServers')];
  const added = ADDED.find((key) => entry.get(key).present);
  if (hasManifest && strict.value === false && added) {
    const message = `"strict" is false and the entry has "${added}", which conflicts with the plugin's own manifest`;
    log.add('reject', 'invalid-value', strict.at, message, `Remove "strict", or move "${added}" to the manifest.`);
  }
  for (const field of [hooks.object ? undefined : hooks, hasManifest ? servers : undefined]) {
    if (field?.present)
      log.add(
        'objection',
        'ignored-field',
        field.keyAt,
        `"${field.name}" in this marketplace entry is ignored`,
        "Declare it in the plugin's manifest.",
      );
  }
}
