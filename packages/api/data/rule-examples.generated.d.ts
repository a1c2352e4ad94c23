/** One block of an example, such as the relevant part of a file or a line of a server's code. */
export interface ExamplePart {
  readonly label: string;
  readonly language: string;
  readonly text: string;
}

export interface RuleExamples {
  /** What a reader needs to know about both examples. */
  readonly note?: string;
  readonly failing: readonly ExamplePart[];
  readonly passing: readonly ExamplePart[];
}

declare const examples: Readonly<Record<string, RuleExamples>>;
export default examples;
