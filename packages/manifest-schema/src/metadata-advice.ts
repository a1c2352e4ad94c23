import { suggest } from '@plugproof/core';
import type { Field } from './field.ts';
import type { Problems } from './problems.ts';
import { quote } from './shape.ts';

/** Advice on the fields that no host requires, but that users look for. */
export function adviseOnMetadata(log: Problems, manifest: Field): void {
  const [description, version] = [manifest.get('description'), manifest.get('version')];
  const misspelt = () => manifest.members().some(({ name }) => suggest(name, ['description']));
  if (description.present ? description.text?.trim() === '' : !misspelt())
    log.add(
      'advice',
      'missing-field',
      description.at,
      'the plugin has no description to show in a listing',
      'Add "description".',
    );
  if (version.text !== undefined && !/^\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?$/.test(version.text))
    log.add(
      'advice',
      'invalid-value',
      version.at,
      `the version ${quote(version.text)} is not semantic, so releases cannot be ordered`,
      'Use three numbers, such as 1.0.0.',
    );
}
