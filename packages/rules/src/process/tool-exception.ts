import { someOf } from '../compatibility/words.ts';
import { defineRule } from '../rule.ts';

export const toolException = defineRule({
  id: 'protocol/tool-exception',
  severity: 'warning',
  needs: ['server', 'probe'],
  summary: 'A tool fails with an error of the language, such as a TypeError',
  why: "Its arguments fitted its schema, and no author raises such an error on purpose. The model learns nothing from it. After a request that the sandbox refused it is a note, since a real API's error may have the shape that the tool expects.",
  fix: 'Mend the code, or check the value first and say what is wrong with it.',
  *check({ server, probe }) {
    for (const status of ['fail', 'not-checked']) {
      const calls = probe.calls.filter((call) => call.code === 'threw' && call.status === status);
      if (calls.length === 0) continue;
      const cause = status === 'fail' ? 'on made-up arguments' : 'after a request was refused';
      yield {
        at: server.at,
        key: status,
        severity: status === 'fail' ? 'warning' : 'note',
        message: `${someOf(calls.map(({ name }) => name))} threw an exception ${cause}`,
        detail: [...new Set(calls.flatMap(({ reason }) => reason ?? []))].slice(0, 5),
      };
    }
  },
});
