import { resolve } from 'node:path';
import { isNamedSecret, PlugproofError, reasonOf, valueAt } from '@plugproof/core';
import type { Context } from '@plugproof/engine/internal';
import { type AuditLog, openAuditLog } from '@plugproof/evidence-signing';

interface Session {
  readonly command: string;
  readonly file: string;
  readonly payloads?: boolean;
}

/** Runs one command between a `start` and an `end` event. */
export async function withAuditLog<T>(
  session: Session,
  context: Context,
  work: (context: Context) => Promise<T>,
): Promise<T> {
  const audit = begin(session, context);
  const { command } = session;
  const end = (data: Readonly<Record<string, unknown>>) => {
    try {
      audit.record('end', { command, ...data });
    } finally {
      audit.close();
    }
  };
  const result = await work({ ...context, audit }).catch((error: unknown) => {
    end({
      outcome: 'failed',
      code: error instanceof PlugproofError ? error.code : 'internal',
      reason: reasonOf(error),
    });
    throw error;
  });
  const verdict = valueAt(result, '/verdict') ?? valueAt(result, '/report/verdict');
  end({ outcome: verdict === undefined || verdict === 'pass' ? 'ok' : 'failed', verdict });
  return result;
}

function begin({ command, file, payloads }: Session, { cwd, env, now, version }: Context): AuditLog {
  let audit: AuditLog | undefined;
  try {
    audit = openAuditLog(resolve(cwd, file), { payloads, label: file, now });
    audit.conceal(Object.entries(env).flatMap(([name, value]) => (value && isNamedSecret(name, value) ? value : [])));
    audit.record('start', { outcome: 'ok', command, version });
    return audit;
  } catch (cause) {
    audit?.close();
    throw new PlugproofError('usage', reasonOf(cause), { cause, hint: 'Nothing runs unless its log can be written.' });
  }
}
