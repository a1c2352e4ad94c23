import { HOSTNAME } from '../defaults.ts';
import type { Command } from '../types.ts';
import type { AllowedHost } from './allow-list.ts';

/** A place inside the sandbox's network where a connection is taken outside. */
export interface RelayEndpoint {
  readonly host: string;
  readonly address: string;
  readonly port: number;
}

const MAX_NAMES = 60_000;
const WEB_PORTS = [80, 443];

export const isOwnName = (name: string): boolean => name === HOSTNAME || /(^|\.)localhost$|^ip6-localhost$/.test(name);

/** The ports that the command's arguments and variables give with this host, where the pattern `before` precedes it. */
function namedPorts(host: string, { args, env }: Required<Command>, before = ''): number[] {
  const words = [...args, ...Object.values(env)].join(' ').toLowerCase();
  return [...words.matchAll(new RegExp(`${before}([\\w.-]+|\\[[\\da-f:]+\\]):(\\d{1,5})\\b`, 'g'))]
    .filter(([, name]) => name === host || name === `[${host}]`)
    .map(([, , digits]) => Number(digits))
    .filter((port) => port > 0 && port < 65536);
}

/** Gives each name an address of its own inside the sandbox, so that a connection tells whom it is meant for. */
export class AddressBook {
  readonly endpoints: readonly RelayEndpoint[];
  readonly #addresses = new Map<string, string>();
  readonly #names = new Map<string, string>();
  readonly #command: Required<Command>;

  constructor(allowed: readonly AllowedHost[], command: Required<Command>) {
    this.#command = command;
    // Where `localhost` and 127.0.0.1 share a port, the address comes last and wins.
    const endpoints = allowed
      .toSorted((a, b) => Number(a.isAddress) - Number(b.isAddress))
      .flatMap((entry) => {
        const address = entry.isAddress ? entry.host : (this.addressOf(entry.host) ?? '');
        const ports = entry.port ? [entry.port] : [...WEB_PORTS, ...namedPorts(entry.host, command)];
        return ports.map((port) => ({ host: entry.host, address, port }));
      });
    this.endpoints = [...new Map(endpoints.map((each) => [`${each.address} ${each.port}`, each])).values()];
  }

  addressOf(name: string, prefix = '127.77'): string | undefined {
    if (isOwnName(name)) return '127.0.0.1';
    const count = this.#addresses.size;
    if (!this.#addresses.has(name) && count < MAX_NAMES) {
      const address = `${prefix}.${Math.floor(count / 250)}.${(count % 250) + 1}`;
      this.#addresses.set(name, address);
      this.#names.set(address, name);
    }
    return this.#addresses.get(name);
  }

  /** The ports on which this name is known to be asked for HTTP. */
  webPortsOf(name: string): number[] {
    return [...WEB_PORTS, ...namedPorts(name, this.#command, 'https?://(?:[^\\s/@]*@)?')];
  }

  nameAt(address: string): string | undefined {
    return this.#names.get(address);
  }

  allows(name: string): boolean {
    return this.endpoints.some(({ host }) => host === name);
  }

  isEndpoint(address: string, port: number): boolean {
    return this.endpoints.some((endpoint) => endpoint.address === address && endpoint.port === port);
  }

  hostsFile(): string {
    return [...this.#addresses].map(([name, address]) => `${address} ${name}\n`).join('');
  }
}
