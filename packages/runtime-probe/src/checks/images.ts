import type { JsonObject } from '@plugproof/core';
import type { Session } from '../session/session.ts';
import { blocksOf } from './content.ts';

/** How the files start that models take, read as Latin-1. */
const SIGNATURES = Object.entries({
  'image/png': /^\x89PNG\r\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
});

/** Holds each image of a tool's result, a resource or a prompt to the type that it is given. */
export function checkImages({ ledger, run }: Session, label: string, result: JsonObject, subject?: string): void {
  for (const block of blocksOf(result)) {
    const { mimeType, data = block.blob } = block;
    if (typeof mimeType !== 'string' || typeof data !== 'string' || !/^image\//i.test(mimeType)) continue;
    const stated = mimeType
      .toLowerCase()
      .replace(/\s*;.*/s, '')
      .replace('/jpg', '/jpeg')
      .replace('/apng', '/png');
    const start = Buffer.from(data.slice(0, 32), 'base64').toString('latin1');
    const actual = SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
    if (actual === stated) ledger.pass('image-type');
    else if (actual || SIGNATURES.some(([type]) => type === stated)) {
      const message = `An image from ${label} has the type ${run.quote(mimeType)}, but its bytes are ${actual ?? 'not such an image'}`;
      ledger.fail('image-type', 'error', message, { subject });
    }
  }
}
