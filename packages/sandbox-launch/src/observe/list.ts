const MAX_ENTRIES = 1000;

/** Entries in order of first sight, each once. Every kind has its own cap, so a flood of one cannot hide another. */
export class EventList<T extends object> {
  readonly #entries = new Map<string, T>();
  truncated = false;

  /** Returns the entry that is kept, which is an earlier equal one if there is any. */
  add(entry: T, always = false): T {
    const key = JSON.stringify(entry);
    if (this.#entries.has(key)) return this.#entries.get(key) ?? entry;
    if (always || this.#entries.size < MAX_ENTRIES) this.#entries.set(key, entry);
    else this.truncated = true;
    return entry;
  }

  all(): T[] {
    return [...this.#entries.values()];
  }
}
