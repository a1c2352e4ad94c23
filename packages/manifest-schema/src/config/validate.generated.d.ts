import type { CompiledSchema } from '../schema/violations.ts';

export const validate: CompiledSchema;
