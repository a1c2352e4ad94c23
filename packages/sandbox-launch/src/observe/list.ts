const MIB = 1024 * 1024;

/**
 * Entries in order of first sight, each once, up to a total size. Every kind of event has a list of its own, so a
 * flood of one kind cannot hide another.
 */
export class EventList<T> {
  readonly #entries = new Map<string, T>();
  #room: number;
  truncated = false;

  constructor(mebibytes = 1) {
    this.#room = mebibytes * MIB;
  }

  has(entry: T): boolean {
    return this.#entries.has(JSON.stringify(entry));
  }

  /** Returns the entry that is kept, which is an earlier equal one if there is any. */
  add(entry: T, always = false): T {
    const key = JSON.stringify(entry);
    if (this.#entries.has(key)) return this.#entries.get(key) ?? entry;
    if (always || key.length <= this.#room) {
      this.#entries.set(key, entry);
      this.#room -= key.length;
    } else this.truncated = true;
    return entry;
  }

  all(): T[] {
    return [...this.#entries.values()];
  }
}
