import type { Violation } from '@plugproof/runtime-probe';
import { type RuleTable, rulesFromTable } from '../rule-table.ts';
import { featureTexts } from './features.ts';
import { httpTexts } from './http.ts';
import { lifecycleTexts } from './lifecycle.ts';
import { messageTexts } from './messages.ts';
import { toolTexts } from './tools.ts';

/** With this type, the compiler refuses a check of the probe that has no rule. */
const TEXTS: RuleTable<Violation['check']> = {
  ...messageTexts,
  ...lifecycleTexts,
  ...featureTexts,
  ...toolTexts,
  ...httpTexts,
};

/** The probe makes the checks while it talks to the server. The rule `protocol/CHECK` reports what one of them found. */
export const protocolRules = rulesFromTable('protocol', TEXTS, ['server', 'probe'], (check, { server, probe }) =>
  probe.violations
    .filter((violation) => violation.check === check)
    .map(({ message, severity, detail, subject }) => ({
      at: server.at,
      key: subject ?? '',
      message,
      severity,
      detail,
    })),
);
