export interface Message {
  readonly role: 'system' | 'user' | 'assistant';
  readonly content: string;
}

export interface Completion {
  readonly text: string;
  /** The model ran out of tokens. */
  readonly cutOff?: boolean;
  readonly promptTokens?: number;
  readonly completionTokens?: number;
}

export interface Model {
  readonly name: string;
  complete(messages: readonly Message[], signal?: AbortSignal): Promise<Completion>;
}
