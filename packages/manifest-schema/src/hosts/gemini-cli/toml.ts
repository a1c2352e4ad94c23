import type { Snapshot } from '@plugproof/core';
import type { Field } from '../../field.ts';
import type { Problems } from '../../problems.ts';
import { readText } from '../../text-file.ts';

/** The table in a command's or a policy's file. Undefined, with a problem, when Gemini CLI cannot parse it. */
export async function readGeminiToml(log: Problems, files: Snapshot, file: string): Promise<Field | undefined> {
  if (readText(files, file).encoding === 'utf-8-bom') {
    const fix = 'Save the file as UTF-8 without a byte-order mark.';
    log.add('skip', 'invalid-toml', { file, line: 1 }, `${file} has a byte-order mark`, fix);
    return undefined;
  }
  const { readToml } = await import('../../toml-file.ts');
  const before = log.list.length;
  const root = readToml(log, files, file, 'skip');
  return log.list.length === before ? root : undefined;
}
