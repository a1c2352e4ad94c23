import type { Finding, NotChecked } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { findDenial, type KnownName, lockedAs } from '@plugproof/policy/internal';
import { applyRules, staticRules } from '@plugproof/rules';
import type { DeniedEntry } from '@plugproof/rules/internal';
import type { Context } from '../context.ts';
import type { Inspected } from '../inspect/inspected.ts';
import { LOCK_FILE } from '../lock/file.ts';
import { type Entry, entriesOf, lockOf } from './entry.ts';
import { envFileVariables } from './env-file.ts';
import { lockReader, type RequiredLock, requireLock } from './locks.ts';
import { namesOfLocked, namesOfServer, namesOfTarget } from './names.ts';
import { isHostEntry, whyUnlocked } from './unlocked.ts';

export interface EntryPolicy {
  readonly deny?: readonly string[];
  /** Every entry of a host must be served from `lock`. */
  readonly locked?: boolean;
  readonly lock?: string;
  readonly installed?: boolean;
}

/** Holds the servers' entries of each target of a `check` to `policy.deny` and to the lock. */
export class EntryJudge {
  readonly #deny: readonly string[];
  readonly #required: RequiredLock | undefined;
  readonly #readLock: ReturnType<typeof lockReader>;
  readonly #context: Context;
  #sawHostFile = false;

  /** Throws if the lock is missing or broken. */
  constructor({ deny = [], locked, lock = LOCK_FILE, installed }: EntryPolicy, context: Context) {
    this.#deny = deny;
    this.#required = locked ? { ...requireLock(lock, context), installed } : undefined;
    this.#readLock = lockReader(context);
    this.#context = context;
  }

  judge(inspected: Inspected): Inspected {
    const { target, scope } = inspected;
    const entries = entriesOf(inspected, this.#context);
    this.#sawHostFile ||= target.formats.includes('client-config') || entries.some(isHostEntry);
    const whole = this.#deniedWhole(inspected);
    const denied = whole ? [] : entries.map((entry) => this.#denied(entry));
    // No approval would help a server that is denied, so that is all that is said of it.
    const allowed = whole ? [] : entries.filter((_, index) => !denied[index]);
    const unlocked = allowed
      .filter(isHostEntry)
      .flatMap((entry) => (this.#required && whyUnlocked(entry, this.#required, this.#context)) ?? []);

    // These are about the user's own policy, whoever wrote the target.
    const apply = (facts: Parameters<typeof applyRules>[1]) => {
      const rules = staticRules.filter(({ needs }) => needs.some((need) => need in facts));
      const findings = applyRules(rules, { ...facts, target }, { ...scope, reviewing: false });
      return findings.map((finding) => withoutSecretLine(finding, inspected.findings));
    };
    const added = apply({ unlocked });
    const failed = new Set(unlocked.map(({ server }) => server));
    const gaps = allowed.filter(({ server }) => !failed.has(server.name)).flatMap((entry) => this.#gaps(entry));
    return {
      ...inspected,
      findings: [...inspected.findings.filter((finding) => !added.some(isSameCause(finding))), ...added],
      denials: apply({ denied: whole ? [whole] : denied.filter((each) => each !== undefined) }),
      notChecked: [...inspected.notChecked, ...gaps.map((gap) => ({ ...gap, target: inspected.found.path }))],
    };
  }

  /** A `--locked` that had nothing to look at must not read as a pass. */
  requireHostFile(): void {
    if (this.#required && !this.#sawHostFile)
      throw usage(
        "--locked found no host's configuration and no plugin's server to hold to the lock",
        "Name a host's file, such as .mcp.json, or add --installed.",
      );
  }

  /** A denied package is one cause, however many servers and hooks it has. */
  #deniedWhole({ target, found }: Inspected): DeniedEntry | undefined {
    // The name of a host's file, or of the folder that it is in, is no package's.
    const hasName = found.kind === 'package' && target.formats.some((format) => !SET_UP.includes(format));
    const denial = hasName ? findDenial(this.#deny, namesOfTarget(target)) : undefined;
    return denial && { ...denial, at: target.readings.find(({ name }) => name)?.name?.at };
  }

  #denied(entry: Entry): DeniedEntry | undefined {
    if (this.#deny.length === 0) return undefined;
    const { server, served } = entry;
    const locked = this.#locked(entry);
    // The words of a serve command say nothing of the server.
    const names: KnownName[] = served
      ? [server.name, served.name, ...(locked ? namesOfLocked(locked) : [])]
      : namesOfServer(server, server.launch);
    const denial = findDenial(this.#deny, names);
    return denial && { ...denial, at: server.at, server: server.name, disabled: server.disabled };
  }

  #locked(entry: Entry) {
    const path = entry.served && lockOf(entry, this.#context);
    const lock = path ? this.#readLock(path) : undefined;
    return lock && entry.served && lockedAs(lock, entry.served.name);
  }

  #gaps(entry: Entry): NotChecked[] {
    const { server, served } = entry;
    if (!served || server.disabled) return [];
    const gap = { code: 'missing-facts', server: server.name, area: 'security' } as const;
    // Such a file holds secrets, so it is normal for a checkout to lack it.
    if (this.#required && !envFileVariables(entry, this.#context))
      return [{ ...gap, what: 'the variables in the envFile', reason: 'that file cannot be read here' }];
    if (this.#deny.length === 0 || this.#locked(entry)) return [];
    const path = lockOf(entry, this.#context);
    const reason =
      path === undefined
        ? 'its lock depends on where or how its host is started; give its --lock an absolute path'
        : this.#readLock(path)
          ? `${path} has no server "${served.name}"`
          : `its lock, ${path}, cannot be read`;
    return [{ ...gap, what: 'policy.deny for the locked release', reason, required: true }];
  }
}

const SET_UP: readonly string[] = ['client-config', 'project'];

/** Other rules know a few of the variables that subvert `serve`. */
const isSameCause = (other: Finding) => (own: Finding) =>
  ['security/loader-variable', 'security/tls-disabled'].includes(other.rule) &&
  own.severity === 'error' &&
  other.file === own.file &&
  other.line === own.line &&
  other.column === own.column;

/** A line that another finding does not quote may hold a secret. */
function withoutSecretLine(finding: Finding, others: readonly Finding[]): Finding {
  const isHidden = others.some(({ file, line, snippet }) => file === finding.file && line === finding.line && !snippet);
  return isHidden ? { ...finding, snippet: undefined, snippetColumn: undefined } : finding;
}
