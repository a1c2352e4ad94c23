import type { Rule } from '../rule.ts';
import { arrayWithoutItems } from './array-without-items.ts';
import { booleanSchema } from './boolean-schema.ts';
import { danglingReference } from './dangling-reference.ts';
import { enumValues } from './enum-values.ts';
import { longDescription } from './long-description.ts';
import { outputSchemaDialect } from './output-schema-dialect.ts';
import { patternSyntax } from './pattern-syntax.ts';
import { propertyName } from './property-name.ts';
import { rootCombinator } from './root-combinator.ts';
import { toolCount } from './tool-count.ts';
import { toolNameCharacters } from './tool-name-characters.ts';
import { toolNameCollision } from './tool-name-collision.ts';
import { toolNameLength } from './tool-name-length.ts';
import { untypedParameter } from './untyped-parameter.ts';

export const compatibilityRules: readonly Rule[] = [
  toolNameLength,
  toolNameCharacters,
  toolNameCollision,
  propertyName,
  rootCombinator,
  arrayWithoutItems,
  danglingReference,
  booleanSchema,
  patternSyntax,
  enumValues,
  untypedParameter,
  outputSchemaDialect,
  longDescription,
  toolCount,
];
