import { findSecrets, PlugproofError, suggest, truncate } from '@plugproof/core';
import type { Answer, Question } from '@plugproof/manifest-schema';
import { REFERENCE, referencesIn, referenceTo } from './references.ts';

/** Answers an entry's questions from `--set`, and keeps account of what was asked, left out and missing. */
export class Answers {
  readonly missing = new Map<string, string>();
  readonly leftOut = new Set<string>();
  /** The variables that were referred to on the user's behalf or at their word. */
  readonly variables = new Set<string>();
  readonly notes = new Set<string>();
  private readonly asked = new Set<string>();
  private readonly used = new Set<string>();

  constructor(
    private readonly given: ReadonlyMap<string, readonly string[]>,
    /** For variables that the entry does not name itself, so that a header cannot ask for another service's token. */
    private readonly prefix: string,
  ) {}

  readonly answer: Answer = (question) => {
    const name = question.variable ?? question.name.replace(/^-+/, '');
    this.asked.add(name);
    const values = this.take(name, question.name, question.name.replace(/^-+/, ''));
    if (values.length > 1 && !question.repeated)
      throw new PlugproofError('usage', `--set ${name} is given more than once`);
    if (values.length > 0) return values.map((value) => this.accept(question, name, value));
    // A default written for another tool's substitution would mean something else here.
    const preset = question.secret || question.default?.includes('${') ? undefined : question.default;
    if (preset !== undefined && (preset !== '' || !question.required)) return preset === '' ? [] : [preset];
    if (!question.required) {
      this.leftOut.add(name);
      return [];
    }
    if (question.secret) return [this.refer(question)];
    const choices = question.choices.length > 0 ? ` (${question.choices.join(', ')})` : '';
    this.missing.set(name, truncate(question.description ?? 'required', 160) + choices);
    return [''];
  };

  /** The values given under any of these names. */
  take(...names: readonly string[]): string[] {
    return [...new Set(names)].flatMap((name) => {
      this.used.add(name);
      return this.given.get(name) ?? [];
    });
  }

  /** A value that nothing asked for would otherwise be lost without a word. */
  requireAllUsed(): void {
    const unknown = [...this.given.keys()].find((name) => !this.used.has(name));
    if (unknown === undefined) return;
    const near = suggest(unknown, this.asked);
    const known = this.asked.size > 0 ? `It takes: ${truncate([...this.asked].join(', '), 600)}` : 'It takes none.';
    throw new PlugproofError('usage', `--set ${unknown}: the entry has no such input`, {
      hint: near ? `Did you mean ${near}?` : known,
    });
  }

  private accept(question: Question, name: string, value: string): string {
    const references = referencesIn(value);
    const literal = value.replace(REFERENCE, '');
    const onlyRefers = references.length > 0 && /^(?:[A-Za-z]{1,10} )?$/.test(literal);
    if ((question.secret && !onlyRefers) || findSecrets(literal).length > 0) {
      const reference = this.refer(question);
      this.notes.add(`the value given for ${name} is a secret and was not stored: the entry has ${reference}`);
      return reference;
    }
    for (const reference of references) this.variables.add(reference);
    const fault = references.length > 0 ? undefined : faultIn(question, value);
    if (fault) throw new PlugproofError('usage', `--set ${name} must be ${fault}`);
    return value;
  }

  private refer({ variable, constant }: Question): string {
    const prefixed = constant.startsWith(`${this.prefix}_`) ? constant : `${this.prefix}_${constant}`;
    const name =
      variable !== undefined && /^[A-Za-z_]\w*$/.test(variable) ? variable : prefixed.replace(/^(?=\d)/, '_');
    this.variables.add(name);
    return referenceTo(name);
  }
}

function faultIn({ choices, format }: Question, value: string): string | undefined {
  if (choices.length > 0) return choices.includes(value) ? undefined : `one of ${choices.join(', ')}`;
  if (format === 'number') return value.trim() !== '' && Number.isFinite(Number(value)) ? undefined : 'a number';
  return format === 'boolean' && value !== 'true' && value !== 'false' ? 'true or false' : undefined;
}
