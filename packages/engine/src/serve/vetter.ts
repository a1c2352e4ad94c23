import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject, LIMITS, mapStrings, nestsDeeper } from '@plugproof/core';
import type { LockedServer } from '@plugproof/policy/internal';
import { MODERN } from '@plugproof/runtime-probe/internal';

/** The lists whose entries are locked, by their method. A list of resources is data, and changes with use. */
export const LOCKED_LISTS = {
  'tools/list': { key: 'tools', noun: 'tool' },
  'prompts/list': { key: 'prompts', noun: 'prompt' },
  'resources/templates/list': { key: 'resourceTemplates', noun: 'resource template' },
} as const;

export type ListMethod = keyof typeof LOCKED_LISTS;

const isListMethod = (method: string): method is ListMethod => Object.hasOwn(LOCKED_LISTS, method);

export interface Refusal {
  readonly code: 'not-allowed' | 'not-locked' | 'changed';
  /** Such as `tool search`. */
  readonly what: string;
  /** What the server said of it. */
  readonly definition?: unknown;
}

/** The revision from which each field must be there if the lock has it. A server may leave others out for an older client. */
const EXPECTED_FROM = Object.entries({
  name: '',
  description: '',
  inputSchema: '',
  arguments: '',
  uriTemplate: '',
  annotations: '2025-03-26',
  title: '2025-06-18',
  outputSchema: '2025-06-18',
});

/** Holds what a server says of itself against the lock. */
export class Vetter {
  /** Counts the times that what was listed had to be forgotten. */
  changes = 0;
  #revision: string = MODERN;
  /** For each list: the locked names that it had since it last changed, and whether each was as locked. */
  readonly #listed = new Map<ListMethod, Map<string, boolean>>();

  constructor(
    private readonly server: Pick<LockedServer, 'definitions' | 'allowedTools'>,
    private readonly neutral: (text: string) => string,
    /** Gives the message for whoever is told of it. */
    private readonly withhold: (refusal: Refusal) => string,
  ) {}

  /** The result that the host may see. Undefined for a method whose results hold no definitions. */
  vet(method: string, result: JsonObject): JsonObject | undefined {
    if (isListMethod(method)) return this.#vetList(method, result);
    if (method !== 'initialize' && method !== 'server/discover') return undefined;
    const { instructions, protocolVersion } = result;
    if (typeof protocolVersion === 'string') this.#revision = protocolVersion;
    const isLocked =
      typeof instructions === 'string' && this.server.definitions.instructions.includes(this.neutral(instructions));
    if (!instructions || isLocked) return result;
    return {
      ...result,
      instructions: this.withhold({ code: 'changed', what: 'instructions', definition: instructions }),
    };
  }

  /** Why a tool or prompt may not be used, or `unlisted` if the server must be asked for its definition first. */
  judge(method: ListMethod, name: unknown): Refusal | 'unlisted' | undefined {
    const what = `${LOCKED_LISTS[method].noun} ${String(name)}`;
    if (!this.#isAllowed(method, name)) return { code: 'not-allowed', what };
    if (this.#formsOf(method, name).length === 0) return { code: 'not-locked', what };
    const asLocked = this.#listed.get(method)?.get(String(name));
    if (asLocked === undefined) return 'unlisted';
    return asLocked ? undefined : { code: 'changed', what };
  }

  /** The server said that this list changed. */
  forget(method: ListMethod): void {
    this.changes++;
    this.#listed.delete(method);
  }

  forgetAll(): void {
    this.changes++;
    this.#listed.clear();
  }

  #vetList(method: ListMethod, result: JsonObject): JsonObject {
    const { key, noun } = LOCKED_LISTS[method];
    const items = result[key];
    if (items === undefined) return result;
    const verdicts = new Map<string, boolean>();
    const allowed = [items]
      .flat()
      .filter(isObject)
      .filter(({ name }) => this.#isAllowed(method, name));
    const kept = allowed.filter((item) => {
      const forms = this.#formsOf(method, item.name);
      const asLocked = !nestsDeeper(item, LIMITS.nesting) && this.#isOneOf(forms, item);
      const name = String(item.name);
      if (forms.length > 0) verdicts.set(name, asLocked && verdicts.get(name) !== false);
      if (!asLocked)
        this.withhold({ code: forms.length > 0 ? 'changed' : 'not-locked', what: `${noun} ${name}`, definition: item });
      return asLocked;
    });
    this.#listed.set(method, new Map([...(this.#listed.get(method) ?? []), ...verdicts]));
    return { ...result, [key]: kept };
  }

  #isOneOf(forms: readonly JsonObject[], item: JsonObject): boolean {
    const given = mapStrings(item, this.neutral);
    const expected = EXPECTED_FROM.filter(([, from]) => this.#revision >= from).map(([key]) => key);
    const keys = [...expected, ...Object.keys(given)];
    return forms.some((form) =>
      keys.every((key) => isDeepStrictEqual(given[key] ?? undefined, form[key] ?? undefined)),
    );
  }

  #isAllowed(method: ListMethod, name: unknown): boolean {
    const { allowedTools } = this.server;
    return method !== 'tools/list' || allowedTools === 'all' || allowedTools.some((each) => each === name);
  }

  #formsOf(method: ListMethod, name: unknown): JsonObject[] {
    return this.server.definitions[LOCKED_LISTS[method].key].filter((form) => form.name === name);
  }
}
