import type { Validator } from '../../schema/violations.ts';

export const manifest: Validator;
export const marketplace: Validator;
