const TEMP_FOLDER = /^(?:\/private)?(?:(?:\/var)?\/tmp|\/dev\/shm)\//;

/** Folding costs the square of a path's depth, which a server chooses. */
const MAX_DEPTH = 24;

/** A UUID, a date with or without a time, Python's temporary names, and the launcher's own folder. */
const KNOWN_FORM =
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|20\d\d-\d\d-\d\d(?:[T_ ]\d[\d:._-]*\dZ?)?|(?<=\btmp|^pymp-|^listener-)\w{8}\b|(?<=^plugproof-sandbox-).+/gi;

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

/** A long number, a digest, or letters after a digit. */
const isIdentifier = (word: string) => word.length >= 6 && /\d[a-z]|^[a-f]*\d[\da-f]*$|^[a-f]{8,}$/i.test(word);

const UNSPEAKABLE = /[^aeiouy]{4}|q[^ul]|[jv][^aeiouys]|[^aeiouybdn][jxz]|[aeiouy]{4}/i;

/** A process id, or letters that spell no word. This is too loose for names that are meant to last. */
function mayBeRandom(word: string): boolean {
  const isSpelled = /^(?:[a-z]*(?:[A-Z][a-z]{2,})*|[A-Z]+)$/.test(word) && !UNSPEAKABLE.test(word);
  return /^\d+$/.test(word) || (word.length >= 6 && !isSpelled);
}

/** Folds what `mkdtemp` adds to a prefix, unless that reads as a word: lasting folders get the same permissions. */
const foldSuffix = (name: string) =>
  name.replace(/(?<=.[-_.])[a-z\d]{6}$/i, (word) =>
    /.[A-Z]|\d[a-z]/.test(word) || (/^[A-Z]/.test(word) && mayBeRandom(word)) ? '*' : word,
  );

export interface PathHints {
  /** The names of what was created in the way of `mkdtemp` and `mkstemp`. */
  readonly temporary: ReadonlySet<string>;
  readonly deleted: ReadonlySet<string>;
}

/** Puts `*` for the parts of a path that differ from run to run. Call it after `redact`, which needs a secret whole. */
export function stablePath(path: string, { temporary, deleted }: PathHints): string {
  const names = path.split('/');
  if (names.length > MAX_DEPTH) names.splice(MAX_DEPTH, Infinity, '**');
  const stableName = (name: string, index: number) => {
    const upToHere = names.slice(0, index + 1).join('/');
    const shortLived = TEMP_FOLDER.test(upToHere) || deleted.has(upToHere);
    // Six random letters can spell a word, so only the way in which the file was made gives them away.
    const folded = () => (shortLived ? name.replace(/\w{6,}(?=(?:\.\w{1,5})*$)/, '*') : foldSuffix(name));
    return (temporary.has(name) && !UUID.test(name) ? folded() : name)
      .replace(KNOWN_FORM, '*')
      .replace(/[a-z\d]+/gi, (word) => (isIdentifier(word) || (shortLived && mayBeRandom(word)) ? '*' : word));
  };
  return names.map(stableName).join('/');
}

/** The same for the temporary paths within a program's name or argument. */
export const stableText = (text: string, hints: PathHints): string =>
  text
    .replace(/(?<![\w.>~-])(?:\/var)?\/tmp\/[\w./-]+/g, (path) => stablePath(path, hints))
    .replace(/[\w.-]+/g, (name) => (hints.temporary.has(name) ? foldSuffix(name) : name));

/** A date, with or without a time, or the seconds or milliseconds since 1970. */
const MOMENT =
  /(?<!\d)(?:20\d\d-\d\d-\d\d(?:[T_ ]\d\d(?:[:._-]\d{2,9}){1,3}(?:Z|[+-]\d\d:?\d\d)?)?|20\d{6}[-_T]?\d{6}|1[7-9]\d{8}(?:\d{3})?)(?!\d)/g;

/** What OAuth makes anew for each page that a server opens to have its user sign in. */
const ONE_TIME = /(?<=[?&](?:state|nonce|code_challenge)=)[^&\s]+/g;

/** An argument may also hold the time of the run. A program's name keeps a date, since permissions name it exactly. */
export const stableArgument = (text: string, hints: PathHints): string =>
  stableText(text, hints).replace(ONE_TIME, '*').replace(MOMENT, '*');
