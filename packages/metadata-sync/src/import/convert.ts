import { findSecrets, PlugproofError, type RemoteLaunch, type StdioLaunch } from '@plugproof/core';
import type { ConfigServer, Offer, RegistryServer } from '@plugproof/manifest-schema';
import { Answers } from './answers.ts';
import { type Choice, chooseOffer, otherOffers } from './choose.ts';
import { REFERENCE } from './references.ts';

export interface ConvertOptions extends Choice {
  /** Its key in the configuration. Default: the entry's short name. */
  readonly name?: string;
  readonly tools?: readonly string[];
  /** `NAME=VALUE`, once for each value. */
  readonly set?: readonly string[];
}

export interface Converted {
  readonly name: string;
  readonly server: ConfigServer;
  /** The environment variables that `server` refers to. */
  readonly variables: readonly string[];
  /** All that the entry says and `server` does not. */
  readonly notes: readonly string[];
}

/** A registry entry as a server of plugproof.config.json. Throws `refused`, with all that is missing, when it cannot be one. */
export function convertEntry(entry: RegistryServer, options: ConvertOptions = {}): Converted {
  const { name = entry.shortName, tools, set = [] } = options;
  if (!/^[A-Za-z0-9][\w-]*$/.test(name))
    throw new PlugproofError('usage', `a server cannot be called "${name}"`, {
      hint: 'Give --name with letters, digits, - and _.',
    });
  if (entry.status === 'deleted') throw new PlugproofError('refused', 'the entry is marked as deleted');
  const offer = chooseOffer(entry.offers, options);
  const answers = new Answers(parseSet(set), name.replaceAll('-', '_').toUpperCase());
  const launch = offer.launch(answers.answer, offer.unpinned && pinnedVersion(offer, answers));
  answers.requireAllUsed();
  if (!launch || answers.missing.size > 0) {
    const lines = [...answers.missing].map(([input, description]) => `${input}: ${description}`);
    const hint = 'Give each with --set NAME=VALUE.';
    throw new PlugproofError('refused', [`${offer.label} needs values that were not given:`, ...lines].join('\n'), {
      hint,
    });
  }
  const fields = launch.kind === 'remote' ? remoteFields(launch) : localFields(launch);
  requireInert(JSON.stringify(fields), answers.variables);
  const leftOut = [...answers.leftOut];
  return {
    name,
    server: {
      ...(entry.description && { description: entry.description }),
      ...fields,
      ...(tools && { allowedTools: tools }),
    },
    variables: [...answers.variables].filter((variable) => JSON.stringify(fields).includes(`:${variable}}`)),
    notes: [
      ...(entry.status === 'deprecated' ? ['the entry is marked as deprecated'] : []),
      ...answers.notes,
      ...(leftOut.length > 0 ? [`optional, and left out until given with --set: ${leftOut.join(', ')}`] : []),
      ...offer.caveats,
      ...otherOffers(entry.offers, offer),
    ],
  };
}

function parseSet(set: readonly string[]): Map<string, string[]> {
  const given = new Map<string, string[]>();
  for (const pair of set) {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    // It may be a secret on its own, so it is not quoted.
    if (name === undefined) throw new PlugproofError('usage', '--set needs NAME=VALUE');
    given.set(name, [...(given.get(name) ?? []), value]);
  }
  return given;
}

function pinnedVersion({ unpinned = '' }: Offer, answers: Answers): string | undefined {
  const version = answers.take('version').at(-1);
  if (version === undefined) answers.missing.set('version', `the package must be pinned, and ${unpinned}`);
  else if (!/^v?\d[\w.+-]*$/.test(version) || /\.x(?:\.|$)/i.test(version))
    throw new PlugproofError('usage', `--set version must name one release, not "${version}"`);
  return version;
}

const localFields = ({ command, args, env, serves }: StdioLaunch): ConfigServer => ({
  command,
  args,
  ...(Object.keys(env).length > 0 && { env }),
  ...(serves && { serves }),
});

function remoteFields({ url, transport, headers }: RemoteLaunch): ConfigServer {
  const filled = url.replace(REFERENCE, 'reference.invalid');
  const parsed = /^https?:\/\/(?!https?:)/.test(filled) && URL.canParse(filled) ? new URL(filled) : undefined;
  if (!parsed) throw new PlugproofError('refused', `"${url}" is not an http or https URL`);
  if (parsed.protocol === 'http:' && !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(parsed.hostname))
    throw new PlugproofError('refused', `${parsed.origin} is plain HTTP, which anyone on the way can read and change`);
  return {
    url,
    transport: transport === 'sse' ? 'sse' : 'streamable-http',
    ...(Object.keys(headers).length > 0 && { headers }),
    ...(!parsed.host.includes('reference.invalid') && { allowHosts: [parsed.host] }),
  };
}

/** An entry's own text must not reach into the user's environment, nor put a credential in their files. */
function requireInert(text: string, granted: ReadonlySet<string>): void {
  const rest = text.replace(REFERENCE, (written, name: string) => (granted.has(name) ? '' : written));
  const [placeholder] = /\$\{[^"}]{0,80}\}?/.exec(rest) ?? [];
  if (placeholder)
    throw new PlugproofError('refused', `${placeholder} is in a value, and a host would fill it from your environment`);
  if (findSecrets(text).length > 0) throw new PlugproofError('refused', 'the entry has a credential written in it');
}
