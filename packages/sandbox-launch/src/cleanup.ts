import { messageOf } from './errors.ts';

/** What a launch has to undo, whether it failed half way or ran to its end. */
export class Cleanup {
  readonly #steps: (() => unknown)[] = [];

  add(step: () => unknown): void {
    this.#steps.push(step);
  }

  /** Runs the steps last to first, and returns the error message of each that failed. */
  async run(): Promise<string[]> {
    const leftovers: string[] = [];
    for (const step of this.#steps.splice(0).reverse()) {
      try {
        await step();
      } catch (error) {
        leftovers.push(messageOf(error));
      }
    }
    return leftovers;
  }
}
