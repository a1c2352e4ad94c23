/** No GitHub account can have this name, so a workflow that was not filled in fails and runs nobody's code. */
export const UNKNOWN_ACTION = '_OWNER_/plugproof@_COMMIT_';

/** One step of a job. Its values are written as they are, so text from a project goes through `literal` first. */
export interface Step {
  readonly comment?: string;
  readonly id?: string;
  readonly name?: string;
  readonly if?: string;
  readonly uses?: string;
  readonly with?: Readonly<Record<string, string | undefined>>;
  readonly 'working-directory'?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly run?: string;
}

/** A YAML string in which `${{` starts no expression. */
export const literal = (text: string): string => JSON.stringify(text.replaceAll('${{', () => "${{ '${{' }}"));

/** The value of `working-directory`, which the repository's root does not need. */
export const inFolder = (folder: string): string | undefined => (folder === '' ? undefined : literal(folder));

export const stepsText = (steps: readonly Step[]): string =>
  steps
    .flatMap(({ comment, ...keys }) => [
      ...(comment?.split('\n').map((line) => `# ${line}`) ?? []),
      ...linesOf(keys).map((line, index) => (index === 0 ? '- ' : '  ') + line),
    ])
    .map((line) => `      ${line}\n`)
    .join('');

const linesOf = (keys: Readonly<Record<string, Step['with'] | string>>): string[] =>
  Object.entries(keys).flatMap(([key, value]) => {
    if (value === undefined) return [];
    if (typeof value === 'string' && !value.includes('\n')) return [`${key}: ${value}`];
    const [head, body] = typeof value === 'string' ? [`${key}: |`, value.split('\n')] : [`${key}:`, linesOf(value)];
    return body.length > 0 ? [head, ...body.map((line) => `  ${line}`)] : [];
  });
