import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject, type Tool } from '@plugproof/core';
import { NEWEST_LEGACY } from '../revisions.ts';
import { complaint, fieldName, loadValidators } from '../schema/errors.ts';
import { headerAnnotations } from '../schema/header-annotations.ts';
import type { Session } from '../session/session.ts';
import { stringOf } from '../values.ts';

const ABOUT_TOOLS = ['tool-name', 'input-schema', 'invalid-schema', 'output-shape', 'header-annotation'] as const;

/** Checks the definitions of the tools, beyond the shape of the list that they came in. */
export async function checkTools(session: Session, tools: readonly Tool[]): Promise<void> {
  const { ledger, run } = session;
  const seen = new Map<string, Tool>();
  for (const tool of tools) {
    const label = `Tool "${run.quote(tool.name)}"`;
    const subject = tool.name;
    if (seen.has(subject)) {
      // Hosts keep one of the two, which loses nothing if they are the same.
      const severity = isDeepStrictEqual(seen.get(subject), tool) ? 'warning' : 'error';
      ledger.fail('tool-name', severity, `${label} is listed more than once`, { subject, cause: 'duplicate' });
    } else if (session.revision >= NEWEST_LEGACY && !/^[\w.-]{1,128}$/.test(subject)) {
      ledger.fail('tool-name', 'warning', `${label}: a name should be 1 to 128 of A-Z a-z 0-9 _ . -`, { subject });
    }
    seen.set(subject, tool);
    for (const key of ['inputSchema', 'outputSchema'] as const) {
      const schema = tool[key];
      if (isObject(schema)) await checkToolSchema(session, subject, `${label}: ${key}`, schema);
    }
    const problem = session.modern ? headerAnnotations(tool.inputSchema).problem : undefined;
    // Only HTTP clients must drop such a tool.
    const severity = run.transport === 'stdio' ? 'note' : 'error';
    if (problem) ledger.fail('header-annotation', severity, `${label}: x-mcp-header ${problem}`, { subject });
  }
  for (const check of ABOUT_TOOLS) {
    if (tools.length > 0) ledger.pass(check);
    else ledger.skip(check, 'it lists no tools');
  }
}

async function checkToolSchema(session: Session, subject: string, label: string, schema: JsonObject): Promise<void> {
  const { ledger, run } = session;
  const { draft07, draft2020 } = await loadValidators();
  const declared = stringOf(schema.$schema);
  const dialect = declared?.replace(/^https?:\/\/json-schema\.org\/|\/schema#?$/g, '') ?? 'draft/2020-12';
  if (dialect !== 'draft-07' && dialect !== 'draft/2020-12') {
    const message = `${label} declares the dialect ${run.quote(declared)}, which clients need not support`;
    ledger.fail('invalid-schema', 'warning', message, { subject, cause: 'dialect' });
    return;
  }
  // Before 2025-11-25 no dialect was the default, and validity was not demanded.
  const demanded = session.revision >= NEWEST_LEGACY;
  const validate = dialect === 'draft-07' || (!declared && !demanded && draft07(schema)) ? draft07 : draft2020;
  if (validate(schema)) return;
  const error = validate.errors?.reduce((a, b) => (b.instancePath.length > a.instancePath.length ? b : a));
  const field = `${label}.${fieldName(error?.instancePath ?? '')}`;
  const reported = ledger.faults.some((fault) => fault.field?.startsWith(field));
  if (!error || reported) return;
  const message = `${field} ${complaint(error, schema, run.show)} (JSON Schema ${dialect.replace('draft/', '')})`;
  ledger.fail('invalid-schema', demanded ? 'error' : 'warning', message, { subject, field });
}
