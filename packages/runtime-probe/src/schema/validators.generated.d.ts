/** Describes the output of scripts/generate.ts. */

export interface SchemaError {
  readonly instancePath: string;
  readonly schemaPath: string;
  readonly keyword: string;
  readonly params: Readonly<Record<string, unknown>>;
}

export interface Validator {
  (value: unknown): boolean;
  readonly errors?: readonly SchemaError[] | null;
}

/** By `REVISION METHOD`. */
export const results: Readonly<Record<string, Validator>>;
export const draft07: Validator;
export const draft2020: Validator;
