import { createHash } from 'node:crypto';

/** Letters and digits that look drawn at random, made here so that no file of the project holds a credential's shape. */
export const randomText = (length, seed = 'seed') =>
  createHash('shake256', { outputLength: length * 2 })
    .update(seed)
    .digest('base64')
    .replace(/[+/=]/g, '')
    .slice(0, length);

export const githubToken = (seed) => `ghp_${randomText(36, seed)}`;
