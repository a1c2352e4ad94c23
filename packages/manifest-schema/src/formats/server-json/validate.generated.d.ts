import type { Validator } from '../../schema/violations.ts';

export const july: Validator;
export const midSeptember: Validator;
export const lateSeptember: Validator;
export const october: Validator;
export const december: Validator;
