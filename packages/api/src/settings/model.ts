import { PlugproofError } from '@plugproof/core';
import { allowsUrl, usage } from '@plugproof/core/internal';
import type { Context } from '@plugproof/engine/internal';
import type { ChatEndpoint } from '@plugproof/runner';
import type { LoadedConfig } from './config.ts';

export interface ModelOptions {
  /** The base of an OpenAI-compatible API. There is no default. */
  readonly modelUrl?: string;
  readonly model?: string;
  /** The variable that holds the API key. */
  readonly modelKeyEnv?: string;
  readonly allowHosts?: readonly string[];
}

export function modelEndpoint(options: ModelOptions, config: LoadedConfig, context: Context): ChatEndpoint {
  const configured = config.value.model ?? {};
  const { modelUrl = configured.url, model: name = configured.name, modelKeyEnv: keyEnv = configured.keyEnv } = options;
  if (!modelUrl || !name) {
    throw usage(
      'ask needs a model, and there is no default',
      'Pass --model-url and --model, or set "model" in plugproof.config.json.',
    );
  }
  const url = URL.canParse(modelUrl) ? new URL(modelUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw usage("the model's URL must start with http:// or https://");
  if (url.username || url.password)
    throw usage("the model's URL must hold no credentials", 'Name a variable with --model-key-env.');
  if (keyEnv !== undefined && !/^[A-Za-z_][A-Za-z0-9_]*$/.test(keyEnv))
    throw usage("the model's key is given by a variable's name, not its value");

  // A configuration that was merely found may have come with the target.
  const asks = [
    options.modelUrl === undefined && !isLoopback(url) && 'your goal and the results',
    options.modelKeyEnv === undefined && keyEnv !== undefined && `the variable ${keyEnv}`,
  ].filter(Boolean);
  if (asks.length > 0 && !config.explicit && !allowsUrl(options.allowHosts ?? [], url)) {
    const reason = `${config.source?.file} asks to send ${asks.join(' and ')} to ${url.origin}`;
    context.audit.record('refusal', { outcome: 'failed', reason });
    throw new PlugproofError('refused', reason, {
      hint: `If that is your wish, pass --config ${config.source?.file}, or --allow-host ${url.host}.`,
    });
  }
  const key = keyEnv === undefined ? undefined : context.env[keyEnv]?.trim();
  if (keyEnv !== undefined && !key) throw usage("the variable that should hold the model's key is not set");
  return { url: url.href, name, key };
}

const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
