import { defineRule, type Rule } from '../rule.ts';
import { featureTexts } from './features.ts';
import { httpTexts } from './http.ts';
import { lifecycleTexts } from './lifecycle.ts';
import { messageTexts } from './messages.ts';
import type { ProbeCheck, RuleText } from './text.ts';
import { toolTexts } from './tools.ts';

/** The compiler refuses a check of the probe that has no rule. */
const TEXTS: Record<ProbeCheck, RuleText> = {
  ...messageTexts,
  ...lifecycleTexts,
  ...featureTexts,
  ...toolTexts,
  ...httpTexts,
};

/** The probe makes the checks while it talks to the server. Each rule here reports the violations of one check. */
export const protocolRules: readonly Rule[] = Object.entries(TEXTS).map(([check, [severity, summary, why, fix]]) =>
  defineRule({
    id: `protocol/${check}`,
    severity,
    summary,
    why,
    fix,
    needs: ['server', 'probe'],
    check: ({ server, probe }) =>
      probe.violations
        .filter((violation) => violation.check === check)
        .map(({ message, severity, detail, subject }) => ({
          at: server.at,
          key: subject ?? '',
          message,
          severity,
          detail,
        })),
  }),
);
