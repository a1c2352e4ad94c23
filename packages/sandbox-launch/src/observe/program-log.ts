import type { Behaviour } from '../types.ts';
import { EventList } from './list.ts';

type ProgramEvent = Behaviour['programs'][number];

const MAX_VARIANTS = 100;

/** Permissions name programs, not arguments. So when one is started many times, only the arguments are dropped. */
export class ProgramLog {
  readonly #events = new EventList<ProgramEvent>(4);
  readonly #variants = new Map<string, number>();

  get truncated(): boolean {
    return this.#events.truncated;
  }

  add(event: ProgramEvent): void {
    if (this.#events.has(event)) return;
    const key = `${event.phase}\0${event.program}`;
    const variants = this.#variants.get(key) ?? 0;
    this.#events.add(variants < MAX_VARIANTS ? event : { ...event, args: ['…'] });
    if (!this.truncated) this.#variants.set(key, variants + 1);
  }

  list(): ProgramEvent[] {
    return this.#events.all();
  }
}
