import { PlugproofError } from './errors.ts';

/** An error in what the user typed. */
export const usage = (message: string, hint?: string) => new PlugproofError('usage', message, { hint });
