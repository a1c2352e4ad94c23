import { digestOf, type ModelUse, NO_AUDIT, reasonOf } from '@plugproof/core';
import type { RunnerOptions } from '../types.ts';
import type { Message, Model } from './model.ts';

export type ModelReply<T> = { readonly value: T } | { readonly problem: string };

export interface ModelQuestion<T> {
  readonly purpose: 'plan' | 'narrative';
  readonly instructions: string;
  readonly input: unknown;
  readonly attempts: number;
  read(reply: string): ModelReply<T> | Promise<ModelReply<T>>;
}

/** Asks a model until its reply is usable, and counts and logs what that cost. */
export class Conversation {
  use: ModelUse;
  /** Set once the endpoint has counted far fewer tokens than it was sent. */
  truncation?: string;

  constructor(
    private readonly model: Model,
    private readonly hide: <T>(value: T) => T,
    private readonly options: RunnerOptions,
  ) {
    this.use = { name: model.name, requests: 0, promptTokens: 0, completionTokens: 0 };
  }

  /** Throws only when the model cannot be reached or the log cannot be written. */
  async ask<T>({ purpose, instructions, input, attempts, read }: ModelQuestion<T>): Promise<ModelReply<T>> {
    let messages: Message[] = [
      { role: 'system', content: instructions },
      { role: 'user', content: JSON.stringify(this.hide(input)) },
    ];
    for (let attempt = 1; ; attempt++) {
      this.options.onStep?.(`asking ${this.model.name} for a ${purpose}`);
      const { text, cutOff } = await this.complete(purpose, messages);
      const reply = withoutThoughts(text).trim();
      const reading = cutOff ? { problem: 'the reply was cut off before its end; make it shorter' } : await read(reply);
      if ('value' in reading) return reading;
      const problem = this.hide(reading.problem);
      if (attempt === attempts) return { problem };
      messages = [
        ...messages,
        { role: 'assistant', content: reply || '(nothing)' },
        { role: 'user', content: `That cannot be used: ${problem}. Reply again, in full.` },
      ];
    }
  }

  private async complete(purpose: string, messages: readonly Message[]) {
    const { audit = NO_AUDIT, signal } = this.options;
    signal?.throwIfAborted();
    const event = { purpose, model: this.model.name, promptDigest: digestOf(messages) };
    this.use = { ...this.use, requests: this.use.requests + 1 };
    const completion = await this.model.complete(messages, signal).catch((error: unknown) => {
      audit.record('model', { outcome: 'failed', ...event, reason: this.hide(reasonOf(error)) });
      throw error;
    });
    const { text, promptTokens, completionTokens } = completion;
    const length = messages.reduce((sum, { content }) => sum + content.length, 0);
    if (promptTokens && wasTruncated(length, promptTokens)) {
      this.truncation = `the endpoint read only ${promptTokens} tokens of a prompt of ${length} characters; give the model a larger context`;
      this.options.onStep?.(this.truncation);
    }
    const payload = this.hide({ messages, reply: text });
    audit.record('model', {
      outcome: 'ok',
      ...event,
      replyDigest: digestOf(text),
      promptTokens,
      completionTokens,
      payload,
    });
    this.use = {
      ...this.use,
      promptTokens: this.use.promptTokens + (promptTokens ?? 0),
      completionTokens: this.use.completionTokens + (completionTokens ?? 0),
    };
    return completion;
  }
}

/**
 * Reasoning models served locally put their thoughts before the reply. Some chat templates write the opening tag
 * themselves, so that only the closing one comes back. A tag within quotes is a part of the reply.
 */
function withoutThoughts(text: string): string {
  if (/^\s*<think>/.test(text)) return text.split('</think>').slice(1).join('</think>');
  const unquoted = text.replace(/"(?:[^"\\\n]|\\.){0,10000}"/g, (quoted) => ' '.repeat(quoted.length));
  const end = unquoted.indexOf('</think>');
  return end < 0 ? text : text.slice(end + '</think>'.length);
}

/** The smallest context in common use, 2,048 tokens, holds about this many characters. */
const ALWAYS_FITS = 8000;

/** Ollama drops what its context cannot hold, and says nothing. The count is then too low, or just the context's size. */
const wasTruncated = (length: number, tokens: number): boolean =>
  length > ALWAYS_FITS && (length > tokens * 6 || Number.isInteger(Math.log2(tokens)));
