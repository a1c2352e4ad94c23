import { LIMITS, nestsDeeper } from '@plugproof/core';
import { type HeaderAnnotations, headerAnnotations } from '../schema/header-annotations.ts';
import { listOf, objectOf, stringOf } from '../values.ts';
import { argumentHeaders } from '../wire/headers.ts';
import type { Headers } from '../wire/transport.ts';
import type { Message } from './message.ts';

/** A server that keeps making up names must not fill the memory. A tool that is forgotten is learnt again. */
const MAX_TOOLS = 10_000;

/** Which arguments of which tools are repeated as `Mcp-Param-…` headers. */
export class ToolHeaders {
  private readonly tools = new Map<string, HeaderAnnotations>();

  /** Takes a reply to `tools/list`. */
  learn({ value }: Message): void {
    if (this.tools.size > MAX_TOOLS) this.tools.clear();
    for (const { name, inputSchema } of listOf(objectOf(value.result).tools).map(objectOf)) {
      if (typeof name !== 'string' || nestsDeeper(inputSchema, LIMITS.nesting)) continue;
      const annotations = headerAnnotations(inputSchema);
      if (annotations.paths.size > 0) this.tools.set(name, annotations);
      else this.tools.delete(name);
    }
  }

  for({ method, params }: Message): Headers {
    const annotations = method === 'tools/call' ? this.tools.get(stringOf(params.name) ?? '') : undefined;
    return annotations ? argumentHeaders(annotations, params.arguments) : {};
  }
}
