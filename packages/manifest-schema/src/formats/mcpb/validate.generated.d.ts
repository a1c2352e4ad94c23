import type { Validator } from '../../schema/violations.ts';

export const validate: Validator;
