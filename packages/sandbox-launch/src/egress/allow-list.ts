import { SandboxError } from '../errors.ts';

export interface AllowedHost {
  /** As it was given. */
  readonly text: string;
  /** A lower-case name, or an address without brackets. */
  readonly host: string;
  readonly isAddress: boolean;
  readonly port: number | undefined;
}

export function parseAllowedHost(text: string): AllowedHost {
  const bareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(text);
  const [, name, port] = /^(\[[\da-f:.]+\]|[\p{L}\p{N}_.-]+)(?::(\d+))?$/iu.exec(bareIpv6 ? `[${text}]` : text) ?? [];
  if (!name || !URL.canParse(`http://${name}`) || Number(port) < 1 || Number(port) > 65535) {
    throw new SandboxError('invalid-option', `An allowed host must be HOST or HOST:PORT, not ${JSON.stringify(text)}`);
  }
  const host = new URL(`http://${name}`).hostname.replace(/^\[|[\].]$/g, '');
  return { text, host, isAddress: /^[\d.]+$|:/.test(host), port: port === undefined ? undefined : Number(port) };
}
