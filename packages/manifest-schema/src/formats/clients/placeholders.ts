import { isSecretName, type Variable } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import type { Located } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { quote } from '../../shape.ts';
import { HOME, PACKAGE, substitute, variable } from '../../words.ts';
import { asVariableName } from '../server-json/inputs.ts';
import type { Client } from './dialect.ts';

export interface Substitution {
  /** `any` when the host is not known. */
  readonly reference: Client['reference'] | 'any';
  /** The host's own names, and what they stand for. */
  readonly names: Readonly<Record<string, Word>>;
  /** The variables that the host sets for every server. */
  readonly env?: Readonly<Record<string, Word>>;
  /** Whether `$NAME` works without braces. */
  readonly bare?: boolean;
  /** The ids that `${input:ID}` may name. Absent for a host without inputs. */
  readonly inputs?: readonly string[];
  /** Values that the manifest gives to variables. */
  readonly defaults?: ReadonlyMap<string, string>;
}

const ROOTS = /^(?:(?:CLAUDE_|CURSOR_|CODEX_)?PLUGIN_(?:ROOT|DATA)|extensionPath|workspace(?:Folder|Path)|__dirname)$/;

/** Substitutes in an entry's strings as its host does, noting the variables and whatever stays as it is written. */
export class Expander {
  private readonly found = new Map<string, Variable>();

  constructor(
    private readonly log: Problems,
    private readonly substitution: Substitution,
    /** Whether the started program replaces this name itself, as a shell does. */
    private readonly leftToProgram: (name: string) => boolean,
  ) {}

  get variables(): Variable[] {
    return [...this.found.values()];
  }

  readonly expand = ({ value, at }: Located<string>): Word =>
    substitute(value, /\$\{([^{}]+)\}|\$([A-Za-z_]\w*)/g, (written, braced, bare) => {
      if (bare !== undefined) return this.substitution.bare ? (this.own(bare) ?? this.variable(bare)) : undefined;
      const name = braced ?? '';
      const replaced = this.replace(name);
      if (replaced !== undefined || this.leftToProgram(name)) return replaced;
      // Without its root, a bundled file is not found.
      const lost = ROOTS.test(name) && Object.values(this.substitution.names).includes(PACKAGE);
      this.log.add(
        lost ? 'skip' : 'objection',
        'unresolved-placeholder',
        at,
        `nothing replaces ${quote(written)}`,
        this.fix(name),
      );
      return undefined;
    });

  /** A name of the host's own that it also sets as a variable. */
  private own(name: string): Word | undefined {
    const { env = {} } = this.substitution;
    return Object.hasOwn(env, name) ? env[name] : undefined;
  }

  private replace(name: string): Word | undefined {
    const { names, reference, inputs } = this.substitution;
    if (Object.hasOwn(names, name)) return names[name];
    const [, scheme, key = '', fallback] = /^(?:(env|input):(?!-))?([\w.-]+?)(?::-(.*))?$/.exec(name) ?? [];
    if (scheme === 'input')
      return reference === 'any' || inputs?.includes(key) ? this.variable(asVariableName(key)) : undefined;
    if (!/^\w+$/.test(key) || (ROOTS.test(key) && fallback === undefined)) return undefined;
    if (Object.hasOwn(names, key)) return names[key];
    return reference === 'any' || reference === (scheme ?? 'plain') ? this.variable(key, fallback) : undefined;
  }

  private variable(name: string, fallback = this.substitution.defaults?.get(name)): Word {
    if (name === 'HOME') return HOME;
    this.found.set(name, { name, required: fallback === undefined, secret: isSecretName(name), default: fallback });
    return variable(name);
  }

  private fix(name: string): string {
    const { reference, names, inputs } = this.substitution;
    const root = Object.keys(names).find((key) => names[key] === PACKAGE);
    if (ROOTS.test(name)) return root ? `Write \${${root}}.` : 'Write the path out.';
    if (name.startsWith('input:') && inputs) return `Declare ${quote(name.slice(6))} under "inputs".`;
    if (reference === 'none') return 'This host replaces nothing: write the value out.';
    const variable = /\w+$/.exec(name.split(':-')[0] ?? '')?.[0] ?? 'NAME';
    return `For an environment variable, write \${${reference === 'env' ? 'env:' : ''}${variable}}.`;
  }
}
