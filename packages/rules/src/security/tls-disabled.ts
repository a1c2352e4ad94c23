import { defineRule } from '../rule.ts';
import { declaredValues } from './declared.ts';

export const tlsDisabled = defineRule({
  id: 'security/tls-disabled',
  severity: 'warning',
  summary: 'A variable switches certificate checks off',
  why: 'Every HTTPS connection of the server can then be read and changed by anyone on the way.',
  fix: 'Remove it. To trust a private authority, set NODE_EXTRA_CA_CERTS or SSL_CERT_FILE.',
  needs: ['target'],
  check: ({ target }) =>
    declaredValues(target)
      .filter(
        ({ role, name, value }) =>
          role === 'variable' && /^(?:NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY)=0$/.test(`${name}=${value}`),
      )
      .map(({ name, at, server }) => ({ message: `${name}=0 switches certificate checks off`, at, server })),
});
