import type { Severity } from '@plugproof/core';
import { defineRule, type Rule } from '../rule.ts';

type Text = readonly [severity: Severity, summary: string, why: string, fix: string];

/** The probe does the judging, as only it can ask the next question. These rules give each of its checks a voice. */
export const relay = (checks: Readonly<Record<string, Text>>): Rule[] =>
  Object.entries(checks).map(([check, [severity, summary, why, fix]]) =>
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
