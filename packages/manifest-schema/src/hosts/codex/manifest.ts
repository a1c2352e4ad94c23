import type { Place, Snapshot } from '@plugproof/core';
import { componentPath } from '../../component-path.ts';
import type { Field } from '../../field.ts';
import { refusePluginName } from '../../marketplace.ts';
import { expectPath } from '../../paths.ts';
import type { Effect, Problems } from '../../problems.ts';
import { expectType, expectTypes, quote, unknownKeys } from '../../shape.ts';

const TYPES = { name: 'string', keywords: 'strings' } as const;
const NULLABLE = { version: 'string', description: 'string', apps: 'string', interface: 'object' } as const;
export const READ_KEYS = [...Object.keys(TYPES), ...Object.keys(NULLABLE), 'skills', 'mcpServers', 'hooks'];
const KEYS = [...READ_KEYS, 'commands', 'author', 'homepage', 'repository', 'license', 'lspServers'];
const URLS = ['website', 'privacyPolicy', 'termsOfService'];
const IMAGES = ['composerIcon', 'logo', 'logoDark'];
const TEXTS = ['displayName', 'shortDescription', 'longDescription', 'developerName', 'category', 'brandColor'];
const STRINGS = [...TEXTS, ...IMAGES, ...URLS.flatMap((key) => [`${key}Url`, `${key}URL`])];
const FACE_STRINGS = Object.fromEntries(STRINGS.map((key) => [key, 'string' as const]));
const FACE_KEYS = [...STRINGS, 'capabilities', 'screenshots', 'defaultPrompt', 'brandColorDark'];

/** Everything of the manifest but its components. */
export function checkManifest(log: Problems, files: Snapshot, manifest: Field): void {
  expectTypes(log, manifest, TYPES, 'reject');
  expectTypes(log, manifest, NULLABLE, 'reject', { nullable: true });
  unknownKeys(log, manifest, KEYS, undefined);
  const version = manifest.get('version');
  if (version.text !== undefined && !/^[\w.+-]+$/.test(version.text.trim())) {
    const fix = 'Use letters, digits and . + _ - only, such as 1.0.0.';
    log.add(
      'reject',
      'invalid-value',
      version.at,
      `the version ${quote(version.text)} cannot name a cache folder`,
      fix,
    );
  }
  checkInterface(log, files, manifest.get('interface'));
}

export function checkPluginName(log: Problems, name: Field, effect: Effect): void {
  if (!/^[\w-]+(?:\.[\w-]+)*$/.test(name.text ?? '')) refusePluginName(log, name, effect);
}

export function refuseListedName(log: Problems, at: Place, name: string, listed: string): void {
  const message = `the plugin is called ${quote(name)}, but its marketplace entry ${quote(listed)}`;
  log.add('reject', 'name-mismatch', at, message);
}

export function checkInterface(log: Problems, files: Snapshot, face: Field): void {
  if (!face.object) return;
  expectTypes(log, face, FACE_STRINGS, 'reject', { nullable: true });
  expectTypes(log, face, { capabilities: 'strings', screenshots: 'strings' }, 'reject');
  unknownKeys(log, face, FACE_KEYS, undefined);
  for (const key of URLS) {
    const twin = face.get(`${key}URL`);
    if (twin.present && face.get(`${key}Url`).present)
      log.add('reject', 'duplicate-key', twin.keyAt, `"${key}URL" and "${key}Url" are one key, given twice`);
  }
  for (const image of [...IMAGES.map((key) => face.get(key)), ...face.get('screenshots').items()]) {
    const path = image.text ? componentPath(log, image, 'objection') : undefined;
    if (path) expectPath(log, files, path, image.at, 'objection');
  }
  checkPrompts(log, face.get('defaultPrompt'));
}

function checkPrompts(log: Problems, field: Field): void {
  if (field.value === null || !expectType(log, field, ['string', 'strings'], 'objection')) return;
  const prompts = field.oneOrMany();
  const long = prompts.filter(
    ({ text = '' }) => text.length > 128 && [...text.trim().replace(/\s+/g, ' ')].length > 128,
  );
  for (const prompt of long)
    log.add('objection', 'too-long', prompt.at, 'a default prompt of more than 128 characters is not shown');
  const extra = prompts.filter((prompt) => !long.includes(prompt))[3];
  if (extra) log.add('objection', 'too-long', extra.at, 'only the first 3 default prompts are shown');
}
