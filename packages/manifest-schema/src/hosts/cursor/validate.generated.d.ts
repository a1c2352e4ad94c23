import type { CompiledSchema } from '../../schema/violations.ts';

export const manifest: CompiledSchema;
export const marketplace: CompiledSchema;
