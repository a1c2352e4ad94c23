/** What one host does about one kind of tool definition. */
export interface ToolHandling {
  /** Completes "HOST …". */
  readonly does: string;
  /** Where the fact comes from: the version that it was seen on, or the document that states it. */
  readonly seen: string;
  /** The tool is lost. Absent when the host copes, or when only an older release did not. */
  readonly drops?: true;
  /** Seen in the host or stated by its maker. Nothing else can fail a package. */
  readonly confirmed?: true;
}

export interface NameLimit extends ToolHandling {
  readonly limit: number;
  /** The name as the model gets it. `plugin` is set for a server that comes with one. */
  full(server: string, tool: string, plugin?: string): string;
}

export interface ToolLimits {
  readonly length?: NameLimit;
  readonly dottedName?: ToolHandling;
  /** `foreign` matches the characters that the host turns into `_`. */
  readonly collision?: ToolHandling & { readonly foreign: RegExp };
  readonly count?: ToolHandling & { readonly limit: number };
  readonly description?: ToolHandling & { readonly limit: number };
  readonly propertyName?: ToolHandling;
  readonly rootCombinator?: ToolHandling;
  readonly arrayWithoutItems?: ToolHandling;
  readonly booleanSchema?: ToolHandling;
  readonly draft07Output?: ToolHandling;
  readonly lookAround?: ToolHandling;
  readonly unicodeClass?: ToolHandling;
  readonly emptyEnum?: ToolHandling;
  readonly numericEnum?: ToolHandling;
  readonly untypedParameter?: ToolHandling;
}

export const REPORTED = { seen: 'reported by users, not confirmed' } as const;

/** Hosts that hand tools to Claude's API as they are. */
export const CLAUDE_API: ToolLimits = {
  length: { ...REPORTED, drops: true, limit: 64, does: 'refuses a name over 64 characters', full: (_, tool) => tool },
  dottedName: { ...REPORTED, drops: true, does: 'takes only letters, digits, _ and -' },
  rootCombinator: { ...REPORTED, drops: true, does: "passes it to Claude's API, which refuses it" },
};

const refusedBy = (api: string): ToolHandling => ({
  ...REPORTED,
  drops: true,
  does: `passes it to ${api}, which refuses it`,
});

/** Hosts that can hand tools to OpenAI's models as they are. */
export const OPENAI_API: ToolLimits = {
  lookAround: refusedBy("OpenAI's API"),
  unicodeClass: refusedBy("OpenAI's API"),
};

/** Hosts that can hand tools to Gemini's models as they are. */
export const GEMINI_API: ToolLimits = {
  unicodeClass: refusedBy("Gemini's API"),
  emptyEnum: refusedBy("Gemini's API"),
  numericEnum: refusedBy("Gemini's API"),
  untypedParameter: refusedBy("Gemini's API"),
};
