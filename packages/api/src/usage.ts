import { PlugproofError } from '@plugproof/core';

export const usage = (message: string, hint?: string) => new PlugproofError('usage', message, { hint });
