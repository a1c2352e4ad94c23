import { fromPointer, type JsonObject, type Severity, valueAt } from '@plugproof/core';
import type { CheckId } from '../catalog.ts';
import { bounded } from '../schema/bounded.ts';
import { complaint, fieldName, loadValidators, pointerOf } from '../schema/errors.ts';
import { hasScheme } from '../schema/formats.ts';
import type { SchemaError } from '../schema/validators.generated.js';
import type { Session } from '../session/session.ts';
import { asText } from '../values.ts';

/** The parts of a result that have a check of their own. `undefined` is for those that are judged elsewhere. */
const OWNERS: readonly (readonly [RegExp, CheckId | undefined])[] = [
  [/^\/(?:resultType|protocolVersion)$/, undefined],
  [/^\/(?:ttlMs|cacheScope)$/, 'cache-hints'],
  [/^\/supportedVersions/, 'discover'],
  [/^\/tools\/\d+\/inputSchema/, 'input-schema'],
  [/^\/tools\/\d+\/outputSchema|^\/structuredContent$/, 'output-shape'],
  [/^\/contents\/|^\/resources\/\d+\/uri$|\/uriTemplate$/, 'resource-shape'],
  [/^\/completion\/values$/, 'completion'],
];

/** A result of a few kilobytes cannot take long, so it is spared the cost of a watchdog. */
const isLong = (result: JsonObject) => Object.values(result).some((part) => Array.isArray(part) && part.length > 500);

/** Validates a result against its revision's schema. False when a client would reject it. */
export async function checkResultShape(
  session: Session,
  method: string,
  result: JsonObject,
  of?: string,
): Promise<boolean> {
  const { ledger, run, revision } = session;
  const validate = (await loadValidators()).results[`${revision} ${method}`];
  const valid = validate && (isLong(result) ? bounded(() => validate(result)) : validate(result));
  if (valid === undefined) ledger.skip('invalid-result', `validating ${method} took too long`);
  else ledger.pass('invalid-result');

  let first: { message: string; check: CheckId } | undefined;
  for (const error of valid === false ? (validate?.errors ?? []).slice(0, 2000).filter(isWorthReporting) : []) {
    const pointer = pointerOf(error);
    const owner = OWNERS.find(([pattern]) => pattern.test(pointer));
    const check = owner ? owner[1] : 'invalid-result';
    if (!check) continue;
    const { subject, field } = locate(result, pointer, of ?? method, run.quote);
    const problem =
      error.keyword === 'anyOf' ? 'needs a string "text" or a base64 "blob"' : complaint(error, result, run.show);
    const message = `${field} ${problem}`;
    const severity = severityOf(error, result);
    ledger.fail(check, severity, message, { subject, field });
    if (severity === 'error') first ??= { message, check };
  }
  const code = first?.check === 'input-schema' ? 'invalid-entry' : undefined;
  ledger.method(method, first ? 'fail' : 'pass', first?.message, code);
  return first === undefined;
}

/** Leaves out "the branch failed", and the two alternatives of resource contents, which are reported as one. */
const isWorthReporting = (error: SchemaError, index: number, all: readonly SchemaError[]): boolean => {
  const alternative = /\/(?:text|blob)$/.test(pointerOf(error));
  const parent = pointerOf(error).replace(/\/[^/]*$/, '');
  const summed = all.slice(index, index + 3).some((next) => next.keyword === 'anyOf' && next.instancePath === parent);
  return error.keyword !== 'if' && !(alternative && summed);
};

/** Clients take a URI with a space in it, and the 1.x SDK sends the content types of later revisions. */
function severityOf({ keyword, params, instancePath }: SchemaError, result: JsonObject): Severity {
  const value = asText(valueAt(result, instancePath));
  if (keyword === 'enum' && /^(?:audio|resource_link)$/.test(value)) return 'warning';
  if (keyword !== 'format' || params.format === 'byte') return 'error';
  return instancePath.endsWith('/uri') && !hasScheme(value) ? 'error' : 'warning';
}

/** Names a field by the tool, prompt or resource that it belongs to. */
function locate(result: JsonObject, pointer: string, source: string, quote: (text: string) => string) {
  const [list = '', index] = fromPointer(pointer);
  const name = valueAt(result, `/${list}/${index}/name`);
  const kind = { tools: 'Tool', prompts: 'Prompt', resources: 'Resource', resourceTemplates: 'Template' }[list];
  if (!kind || typeof name !== 'string') {
    return { subject: source, field: `In the result of ${source}, ${fieldName(pointer)}` };
  }
  return { subject: name, field: `${kind} "${quote(name)}": ${fieldName(pointer.replace(/^\/\w+\/\d+/, ''))}` };
}
