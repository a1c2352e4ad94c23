import { truncate, valueAt } from '@plugproof/core';
import type { SchemaError } from './validators.generated.js';

const FORMAT_NAMES: Readonly<Record<string, string>> = {
  uri: 'a URI',
  byte: 'base64',
  'uri-template': 'a URI template',
};

export const loadValidators = () => import('./validators.generated.js');

/** The pointer of the field at fault, also when it is absent. */
export const pointerOf = ({ instancePath, keyword, params }: SchemaError): string =>
  keyword === 'required' ? `${instancePath}/${params.missingProperty}` : instancePath;

/** `/tools/0/name` as `tools[0].name`. */
export const fieldName = (pointer: string): string =>
  truncate(
    pointer
      .replace(/\/(\d+)(?=\/|$)/g, '[$1]')
      .replaceAll('/', '.')
      .replaceAll('~1', '/')
      .replace(/^\./, ''),
    160,
  );

function expectation({ keyword, params }: SchemaError): string {
  if (keyword === 'type') return `of type ${String(params.type).replaceAll(',', ' or ')}`;
  if (keyword === 'const') return JSON.stringify(params.allowedValue);
  if (keyword === 'enum') return `one of ${(params.allowedValues as unknown[]).join(', ')}`;
  if (keyword === 'format') return FORMAT_NAMES[String(params.format)] ?? String(params.format);
  if (keyword === 'maxItems') return `at most ${params.limit} long`;
  if (keyword === 'minItems') return `at least ${params.limit} long`;
  if (keyword === 'uniqueItems') return 'free of repeats';
  return params.comparison ? `${params.comparison} ${params.limit}` : 'of another shape';
}

/** What is wrong with the field, to follow its name. `show` quotes the server's value. */
export const complaint = (error: SchemaError, root: unknown, show: (value: unknown) => string): string =>
  error.keyword === 'required'
    ? 'is missing'
    : `must be ${expectation(error)}, not ${show(valueAt(root, error.instancePath))}`;
