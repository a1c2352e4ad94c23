import { isObject, type JsonObject, LIMITS } from '@plugproof/core';
import { listOf } from '../values.ts';
import type { Reply } from '../wire/transport.ts';
import type { Session } from './session.ts';
import { isFromGateway } from './trials.ts';

export const LIST_METHODS = {
  tools: 'tools/list',
  prompts: 'prompts/list',
  resources: 'resources/list',
  resourceTemplates: 'resources/templates/list',
} as const;
export type ListName = keyof typeof LIST_METHODS;

/** Of all the pages of one list. */
const LIST_BYTES = 4 * LIMITS.lineBytes;

export interface Paged {
  readonly pages: readonly JsonObject[];
  readonly items: readonly JsonObject[];
  /** What came in place of the first page, or from a gateway in place of a later one. */
  readonly refused?: Reply;
  /** Why the last page was not reached, to follow the method's name. */
  readonly unfinished?: string;
}

/** Every page of a list. A page that comes round again is left out. */
export async function readPages(session: Session, name: ListName, first?: Reply): Promise<Paged> {
  const method = LIST_METHODS[name];
  const pages: JsonObject[] = [];
  const seen = new Set<string>();
  const cursors = new Set<string>();
  const end = (more: Partial<Paged> = {}): Paged => {
    const items = pages.flatMap((page) => listOf(page[name]).filter(isObject));
    return { pages, items, ...more };
  };
  let bytes = 0;
  let cursor: string | undefined;
  for (let reply = first ?? (await session.demand(method)); ; reply = await session.demand(method, { cursor })) {
    const shown = session.run.show(cursor);
    if (reply.kind !== 'result') {
      if (cursor === undefined || isFromGateway(reply)) return end({ refused: reply });
      return end(
        reply.kind === 'error' ? { unfinished: `gave the cursor ${shown}, which got ${session.describe(reply)}` } : {},
      );
    }
    const content = JSON.stringify(reply.result[name] ?? []);
    if (content !== '[]' && seen.has(content)) {
      return end({ unfinished: `never ends: the cursor ${shown} leads to a page that came before` });
    }
    seen.add(content);
    pages.push(reply.result);
    bytes += content.length;
    const { nextCursor } = reply.result;
    if (typeof nextCursor !== 'string') return end();
    if (cursors.has(nextCursor)) {
      return end({ unfinished: `never ends: it gives the cursor ${session.run.show(nextCursor)} again` });
    }
    if (pages.length >= LIMITS.pages)
      return end({ unfinished: `did not end within the limit of ${LIMITS.pages} pages` });
    if (bytes > LIST_BYTES) return end({ unfinished: `did not end within the limit of ${LIST_BYTES / 2 ** 20} MiB` });
    cursors.add(nextCursor);
    cursor = nextCursor;
  }
}

/** The items that have a name, which is all that the rest of the program assumes of them. */
export const named = (items: readonly JsonObject[]) =>
  items.filter((item): item is JsonObject & { name: string } => typeof item.name === 'string');
