import { lstatSync, mkdirSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { PlugproofError, reasonOf, writeAtomic } from '@plugproof/core';
import type { Context } from '@plugproof/engine/internal';
import { type CommonOptions, withContext } from './context.ts';
import { rootOf } from './repository-places.ts';
import { CONFIG_FILE } from './settings/config.ts';
import { UNKNOWN_ACTION, workflow } from './workflow.ts';

export interface InitOptions {
  /** Also write a GitHub workflow. */
  readonly ci?: boolean;
  /** Where the workflow finds plugproof's action: `OWNER/REPO@REF`, or `./PATH` in the repository. */
  readonly action?: string;
}

export interface InitResult {
  /** Relative to the working folder. A file that was already there is `kept` as it was. */
  readonly files: readonly { readonly file: string; readonly outcome: 'written' | 'kept' }[];
  /** What is left for the user to fill in. */
  readonly todo: readonly string[];
}

const CONFIG = { formatVersion: 1, failOn: 'error', ignore: [], rules: {}, waivers: [] };

/** Sets a project up. It never overwrites a file. */
export const init = (options: InitOptions & CommonOptions = {}): Promise<InitResult> =>
  withContext('init', options, async (context) => {
    const { ci, action } = options;
    if (action !== undefined && !ci) throw new PlugproofError('usage', '--action needs --ci');
    if (action !== undefined && !/^([\w.-]+(\/[\w.-]+)+@[\w./+-]+|\.\/[\w./-]*)$/.test(action)) {
      throw new PlugproofError('usage', `--action needs OWNER/REPO@REF or ./PATH, not "${action}"`);
    }
    const config = create(join(context.cwd, CONFIG_FILE), `${JSON.stringify(CONFIG, null, 2)}\n`, context);
    if (!ci) return { files: [config], todo: [] };
    // GitHub reads workflows only at the repository's root.
    const root = rootOf(context.cwd) ?? context.cwd;
    const text = workflow(action, slashed(relative(root, context.cwd)));
    const made = create(join(root, '.github/workflows/plugproof.yml'), text, context);
    const todo = `In ${made.file}, replace ${UNKNOWN_ACTION} with the repository and commit of your copy of plugproof.`;
    const unused = `--action was not applied: set it in ${made.file}, or delete that file and run this again.`;
    if (made.outcome === 'kept') return { files: [config, made], todo: action ? [unused] : [] };
    return { files: [config, made], todo: action ? [] : [todo] };
  });

const slashed = (path: string): string => path.replaceAll(sep, '/');

function create(path: string, text: string, { cwd, audit }: Context): InitResult['files'][number] {
  const file = slashed(relative(cwd, path));
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return { file, outcome: 'kept' };
    mkdirSync(dirname(path), { recursive: true });
    writeAtomic(path, text, { label: file });
  } catch (cause) {
    const error =
      cause instanceof PlugproofError
        ? cause
        : new PlugproofError('not-written', `${file}: ${reasonOf(cause)}`, { cause });
    audit.record('write', { file, outcome: 'failed', reason: error.message });
    throw error;
  }
  audit.record('write', { file, outcome: 'ok' });
  return { file, outcome: 'written' };
}
