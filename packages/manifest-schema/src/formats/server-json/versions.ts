/** Whether a release job is meant to replace this text: `${VERSION}`, `{{VERSION}}`, `$(Version)`, `PLACEHOLDER_SHA`. */
export const isStamp = (text: string): boolean =>
  /\$[{(]\w|\$[A-Z_]{3}|\{\{.*\}\}|<[\w -]+>|%\w+%|__[A-Z]\w*__|@[A-Z_]+@|PLACEHOLDER|REPLACE|^(?:[A-Z]+_)*(?:VERSION|SHA(?:256)?)$/.test(
    text,
  );

/** The registry's own test. A version need not be semver, but it must name one release. */
export const isRange = (version: string): boolean =>
  /^\s*[\^~<>=]|\s-\s|\|\||^\s*(?:v?\d+|[xX*])(?:\.(?:\d+|[xX*]))?\.[xX*](?:\.\d+)?\s*$|^\*$/.test(version);

/** Whether it names one release that can exist. */
export const isPinned = (version: string | undefined): version is string =>
  version !== undefined &&
  /^\w[\w.+!:-]*$/.test(version) &&
  version !== 'latest' &&
  !isRange(version) &&
  !isStamp(version);

/** `host/name:tag@digest`, in its parts. A port in the host is not a tag. */
export function splitImage(image: string): { name: string; tag?: string; digest?: string } {
  const [named = '', digest] = image.split('@');
  const colon = named.indexOf(':', named.lastIndexOf('/') + 1);
  return colon < 0 ? { name: named, digest } : { name: named.slice(0, colon), tag: named.slice(colon + 1), digest };
}
