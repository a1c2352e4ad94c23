import { messageOf } from './errors.ts';

/** What a launch has to undo, whether it failed half way or ran to its end. */
export class Cleanup {
  readonly #steps: (() => unknown)[] = [];

  add(step: () => unknown): void {
    this.#steps.push(step);
  }

  /** Steps for something that may end long before the launch does. `end` runs them then, and forgets them. */
  part(): { readonly cleanup: Cleanup; end(): void } {
    const cleanup = new Cleanup();
    const step = () => cleanup.run();
    this.add(step);
    const end = () => {
      if (this.#steps.includes(step)) this.#steps.splice(this.#steps.indexOf(step), 1);
      step();
    };
    return { cleanup, end };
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
