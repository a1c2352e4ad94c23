import { posix } from 'node:path';
import { isObject, type JsonObject } from '@plugproof/core';
import { parseObject, stringsIn } from './bytes.ts';
import type { Description } from './manifest.ts';
import type { ImageConfig } from './types.ts';

/** What Docker gives an image that sets no PATH. */
const DEFAULT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

export const configBytes = ({ config }: Description): Buffer => Buffer.from(config, 'base64');

export const configDocument = (description: Description): JsonObject =>
  parseObject(configBytes(description), 'its configuration');

/** Any field may be null or absent. */
export function imageConfig(description: Description): ImageConfig {
  const { config } = configDocument(description);
  const { Entrypoint, Cmd, Env, User, WorkingDir, Volumes, Labels } = isObject(config) ? config : ({} as JsonObject);
  const [user = ''] = stringsIn([User]);
  const variables = stringsIn(Env).flatMap((text) => {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    return name === undefined ? [] : [[name, value] as const];
  });
  const entrypoint = stringsIn([Entrypoint].flat());
  return {
    // `ENTRYPOINT [""]` is how a Dockerfile takes back the one that it inherits.
    entrypoint: entrypoint.length === 1 && entrypoint[0] === '' ? [] : entrypoint,
    cmd: stringsIn([Cmd].flat()),
    env: { PATH: DEFAULT_PATH, ...Object.fromEntries(variables) },
    user,
    workingDir: posix.resolve('/', ...stringsIn([WorkingDir])),
    volumes: Object.keys(isObject(Volumes) ? Volumes : {}),
    labels: Object.fromEntries(
      Object.entries(isObject(Labels) ? Labels : {}).map(([name, value]) => [name, String(value)]),
    ),
  };
}
