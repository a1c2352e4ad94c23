import { resolve } from 'node:path';
import { type PlugproofError, reasonOf } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { type Signer, signerOf } from '@plugproof/evidence-signing';
import type { Context } from '../context.ts';
import { isWithin, realPath, writablePath } from '../paths.ts';
import { readKey } from './key-file.ts';

export interface SigningOptions {
  /** A private key file. */
  readonly sign?: string;
  /** The variable that holds the private key. */
  readonly signEnv?: string;
  /** Where the signed bundle goes. */
  readonly evidence?: string;
  readonly allowDirty?: boolean;
  readonly allowUntagged?: boolean;
}

/** What else the run writes. */
interface OtherFiles {
  readonly written?: readonly string[];
  readonly pack?: string;
}

export interface Signing {
  readonly options: SigningOptions & { readonly evidence: string };
  readonly signer: Signer;
  /** The caller's environment without the key. Everything that starts a process must use this one. */
  readonly env: Context['env'];
  /** The variables that held the key. */
  readonly keyVariables: readonly string[];
  readonly keyFile?: string;
  readonly evidenceFile: string;
}

/** Checks the key and the evidence file before anything starts. */
export function prepareSigning(options: SigningOptions & OtherFiles, context: Context): Signing {
  const { sign, signEnv, evidence } = options;
  if (sign !== undefined && signEnv !== undefined) throw usage('--sign and --sign-env contradict each other');
  if (sign === undefined && signEnv === undefined)
    throw usage('--evidence needs a key: --sign KEYFILE or --sign-env NAME');
  if (!evidence) throw usage('signing needs --evidence FILE, such as release.sigstore.json');
  if (sign?.includes('PRIVATE KEY')) throw usage("--sign takes a key file's name, not the key", 'Use --sign-env NAME.');
  const keyFile = sign === undefined ? undefined : realPath(resolve(context.cwd, sign));
  const pem = keyFile === undefined ? keyInVariable(signEnv ?? '', context) : keyInFile(keyFile, `--sign ${sign}`);
  const signer = signerOf(pem, sign ?? `$${signEnv}`);
  const evidenceFile = writablePath(evidence, context.cwd, '--evidence');
  const others = [options.written ?? [], options.pack ?? [], context.audit.file ?? []].flat();
  const clash = [evidence, ...others].find((name, index) => {
    const path = realPath(resolve(context.cwd, name));
    return path === keyFile || (index > 0 && path === evidenceFile);
  });
  if (clash) throw usage(`${clash}: it would be written over the signing key or the evidence`);

  // By value: the key may be in a second variable, and on Windows a name has many spellings.
  const body = pem.split(/\r?\n/).filter((line) => /^[\w+/=]{32,}$/.test(line));
  const spellings = [...body, ...(signEnv === undefined ? [] : [context.env[signEnv] ?? pem])];
  context.audit.conceal?.(spellings);
  const entries = Object.entries(context.env);
  const keyVariables = entries
    .filter(([, value]) => spellings.some((part) => value?.includes(part)))
    .map(([name]) => name);
  const env = Object.fromEntries(entries.filter(([name]) => !keyVariables.includes(name)));
  return { options: { ...options, evidence }, signer, env, keyVariables, keyFile, evidenceFile };
}

function keyInFile(path: string, label: string): string {
  try {
    return readKey(path, label);
  } catch (error) {
    throw usage(reasonOf(error));
  }
}

/** Secret stores often hold a key on one line: with `\n` spelt out, or in base64. */
function keyInVariable(name: string, { env }: Context): string {
  // The likely slip is `--sign-env "$KEY"`, and the message must not print that.
  if (!/^[A-Za-z_]\w{0,99}$/.test(name)) throw usage("--sign-env takes a variable's name, not its value");
  const value = env[name];
  if (!value) throw usage(`--sign-env ${name}: the variable is not set`);
  return value.includes('-----') ? value.replaceAll('\\n', '\n') : Buffer.from(value, 'base64').toString();
}

/** Refuses a run in which a server could read the key: from a variable passed to it, or a folder mounted for it. */
export function assertKeyHidden(
  { options, keyFile, keyVariables }: Signing,
  { variables = [], mounts = [] }: { readonly variables?: readonly string[]; readonly mounts?: readonly string[] },
): void {
  const passed = variables.find((name) => keyVariables.some((held) => held.toUpperCase() === name.toUpperCase()));
  if (passed) throw usage(`${passed} holds the signing key, which is never given to a server`);
  if (keyFile && mounts.some((folder) => isWithin(folder, keyFile))) {
    throw keyExposed(options, 'a folder that the server can read');
  }
}

export const keyExposed = ({ sign }: SigningOptions, where: string): PlugproofError =>
  usage(`the signing key ${sign} is in ${where}`, 'Move the key out of that folder, or pass it with --sign-env NAME.');
