import { valueAt } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { someOf } from '../compatibility/words.ts';
import { defineRule } from '../rule.ts';

export const toolList = defineRule({
  id: 'metadata/tool-list',
  severity: 'warning',
  summary: 'The manifest lists other tools than the server has',
  why: 'Users decide from the manifest whether to install. A stale list promises tools that are gone and hides those that were added.',
  fix: 'Update `tools` in the manifest, or set `tools_generated` if the server makes further tools as it runs.',
  needs: ['target', 'server', 'probe'],
  *check({ target, server, probe }) {
    const declared = server.declaredTools;
    if (!declared || !probe.connected || probe.failure) return;
    const manifest = target.readings.find(({ format }) => format === server.format)?.manifest?.value;
    const live = probe.tools.map(({ name }) => name);
    const gone = declared.value.filter((name) => !live.includes(name));
    const added =
      valueAt(manifest, '/tools_generated') === true ? [] : live.filter((name) => !declared.value.includes(name));
    const parts = [
      gone.length > 0 && `lists ${plural(gone.length, 'tool')} that the server does not have (${someOf(gone)})`,
      added.length > 0 && `leaves out ${plural(added.length, 'tool')} that the server has (${someOf(added)})`,
    ].filter(Boolean);
    if (parts.length > 0) yield { message: `${declared.at.file} ${parts.join(', and ')}`, at: declared.at };
  },
});
