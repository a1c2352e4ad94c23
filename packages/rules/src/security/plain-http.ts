import { defineRule } from '../rule.ts';
import { declaredValues, describe, isReported } from './declared.ts';
import { hostKind } from './detect/hosts.ts';

export const plainHttp = defineRule({
  id: 'security/plain-http',
  severity: 'error',
  summary: 'A server or hook is reached without encryption',
  why: 'Anyone on the way can read its tokens and change what the model is told. Loopback addresses pass. A private address, or a URL that is only handed to the server, is a warning.',
  fix: 'Use https:// (or wss://).',
  needs: ['target'],
  *check({ target }) {
    for (const declared of declaredValues(target)) {
      const { value, at, server, role, name = '' } = declared;
      if (!value.includes('://')) continue;
      // A proxy is spoken to in plain HTTP even when it carries TLS.
      if (/proxy|origin|referr?er|schema|namespace/i.test(name) || role === 'header') continue;
      const url = /^(?:--[\w-]+=|\$\{\w+:-)?(?:http|ws):\/\/(?:[^/@\s]*@)?(\[[\w:.]+\]|[\w.-]+)(?:[:/?#}]|$)/i;
      const host = url.exec(value)?.[1];
      const kind = host && hostKind(host);
      if (!kind || kind === 'local' || (kind === 'private' && role !== 'url') || isReported(target, at)) continue;
      const severity = role === 'url' && kind === 'public' ? 'error' : 'warning';
      yield { message: `${describe(declared)} reaches ${host} without encryption`, at, server, severity };
    }
  },
});
