import type { CompiledSchema } from '../../schema/violations.ts';

export const july: CompiledSchema;
export const midSeptember: CompiledSchema;
export const lateSeptember: CompiledSchema;
export const october: CompiledSchema;
export const december: CompiledSchema;
