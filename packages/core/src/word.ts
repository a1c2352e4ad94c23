import { type Launch, PLACES, variableRef } from './launch.ts';

/** A piece of an argument or value: text as written, a folder that exists only at launch, or a variable's value. */
export type Part = string | { readonly folder: keyof typeof PLACES } | { readonly variable: string };

/** One argument or value. Text is kept apart from what is substituted, so text that reads `<data>` stays text. */
export type Word = readonly Part[];

/** A word as reports show it and version 1 digests cover it, such as `<package>/main.js`. */
export const spell = (word: Word): string =>
  word
    .map((part) =>
      typeof part === 'string' ? part : 'folder' in part ? PLACES[part.folder] : variableRef(part.variable),
    )
    .join('');

export const mapValues = <From, To>(values: Readonly<Record<string, From>>, change: (value: From) => To) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, change(value)]));

/** The same launch with each of its words passed through `change`. */
export function mapLaunch<From, To>(launch: Launch<From>, change: (word: From) => To): Launch<To> {
  if (launch.kind === 'remote')
    return { ...launch, url: change(launch.url), headers: mapValues(launch.headers, change) };
  const { serves, ...rest } = launch;
  const shared = {
    args: launch.args.map((word) => change(word)),
    env: mapValues(launch.env, change),
    ...(serves && { serves: { ...serves, url: change(serves.url) } }),
  };
  return rest.kind === 'bin'
    ? { ...rest, ...shared }
    : { ...rest, ...shared, command: change(rest.command), cwd: change(rest.cwd) };
}
