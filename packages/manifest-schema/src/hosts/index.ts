import { HOST_IDS, type HostId } from '@plugproof/core';
import type { Client } from '../formats/clients/dialect.ts';
import * as all from './all.ts';
import type { Host } from './host.ts';

export const HOSTS: Readonly<Record<HostId, Host>> = all;

/** In the order of `HOST_IDS`. */
export const HOST_LIST: readonly Host[] = HOST_IDS.map((id) => HOSTS[id]);

export const CLIENTS = Object.fromEntries(HOST_IDS.map((id): [HostId, Client] => [id, HOSTS[id].client])) as Readonly<
  Record<HostId, Client>
>;
