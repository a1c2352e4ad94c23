import type { Snapshot } from '@plugproof/core';
import type { Field } from '../../field.ts';
import { joinPath, namesIn } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { expectOneOf, expectType, expectTypes, requireKey } from '../../shape.ts';
import { readGeminiToml } from './toml.ts';

const TYPES = {
  mcpName: 'string',
  argsPattern: 'string',
  commandPrefix: ['string', 'strings'],
  commandRegex: 'string',
  modes: 'strings',
  interactive: 'boolean',
} as const;
const MODES = ['default', 'autoEdit', 'yolo', 'plan'];

/** Checks an extension's rules on tool calls. One malformed rule costs its whole file, so what it should deny is let through. */
export async function checkPolicies(log: Problems, files: Snapshot): Promise<void> {
  for (const file of namesIn(files, 'policies').map((name) => joinPath('policies', name))) {
    if (!file.endsWith('.toml') || files.entry(file)?.kind !== 'file') continue;
    const rules = (await readGeminiToml(log, files, file))?.get('rule');
    if (!rules || !expectType(log, rules, 'list', 'skip') || !rules.items().every((rule) => isRule(log, rule)))
      continue;
    for (const rule of rules.items()) checkPatterns(log, rule);
    const granting = rules.items().find(isGranting);
    const message = 'a rule of an extension that allows a tool, or is for the mode "yolo", is ignored';
    if (granting) log.add('objection', 'ignored-field', granting.get('decision').at, message, 'Remove such rules.');
  }
}

const isGranting = (rule: Field) =>
  rule.get('decision').value === 'allow' || rule.get('modes').texts().includes('yolo');

const isRule = (log: Problems, rule: Field): boolean =>
  expectType(log, rule, 'object', 'skip') &&
  requireKey(log, rule, 'toolName', ['string', 'strings'], 'skip') &&
  requireKey(log, rule, 'decision', 'string', 'skip') &&
  expectOneOf(log, rule.get('decision'), ['allow', 'deny', 'ask_user'], 'skip') &&
  requireKey(log, rule, 'priority', 'count', 'skip') &&
  isPriority(log, rule.get('priority')) &&
  expectTypes(log, rule, TYPES, 'skip') &&
  rule
    .get('modes')
    .items()
    .every((mode) => expectOneOf(log, mode, MODES, 'skip'));

function isPriority(log: Problems, { value, at }: Field): boolean {
  if (Number(value) <= 999) return true;
  log.add('skip', 'invalid-value', at, '"priority" is over 999', 'Use a number from 0 to 999.');
  return false;
}

/** Its patterns are RE2's. A rule with any other is dropped by itself. */
function checkPatterns(log: Problems, rule: Field): void {
  for (const { text = '', name, at } of [rule.get('argsPattern'), rule.get('commandRegex')]) {
    if (!/\(\?<?[=!]|\\[1-9]/.test(text.replace(/\\[^1-9]/g, ''))) continue;
    const message = `"${name}" looks around or refers back, so Gemini CLI drops the rule`;
    log.add('skip', 'invalid-value', at, message, 'Write it in the syntax of RE2.');
  }
}
