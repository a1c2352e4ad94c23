const BASE32 = 'abcdefghijklmnopqrstuvwxyz234567';

/** The characters that encode the marker alone, for each place in a block at which it can start. */
function encodings(marker: string, bitsPerCharacter: number, encode: (bytes: Buffer) => string): string[] {
  const block = bitsPerCharacter === 6 ? 3 : 5;
  return Array.from({ length: block }, (_, offset) => {
    const bytes = Buffer.from(' '.repeat(offset) + marker);
    return encode(bytes).slice(
      Math.ceil((offset * 8) / bitsPerCharacter),
      Math.floor((bytes.length * 8) / bitsPerCharacter),
    );
  });
}

function base32(bytes: Buffer): string {
  const bits = [...bytes].map((byte) => byte.toString(2).padStart(8, '0')).join('');
  return (bits.match(/.{5}/g) ?? []).map((group) => BASE32[parseInt(group, 2)]).join('');
}

/**
 * A text as it is, in hex, and in base64 and base64url wherever in a block it starts. For a host name, base32 is added.
 * All are in lower case, to be sought in text that is in lower case too.
 */
export function encodedForms(text: string, inNames = false): string[] {
  const forms = [
    text,
    Buffer.from(text).toString('hex'),
    ...encodings(text, 6, (bytes) => bytes.toString('base64')),
    ...encodings(text, 6, (bytes) => bytes.toString('base64url')),
    ...(inNames ? encodings(text, 5, base32) : []),
  ];
  return [...new Set(forms.map((form) => form.toLowerCase()))];
}

function searchFor(markers: ReadonlyMap<string, string>, inNames: boolean): (text: string) => string[] {
  const owners = new Map<string, string>();
  for (const [path, marker] of markers) for (const form of encodedForms(marker, inNames)) owners.set(form, path);
  // Markers are letters and digits whose encodings are letters and digits too.
  const pattern = new RegExp([...owners.keys()].join('|'), 'g');
  return (text) => (text.toLowerCase().match(pattern) ?? []).flatMap((form) => owners.get(form) ?? []);
}

/** Finds a decoy's content, plain or encoded, and names the decoy. */
export function leakFinder(markers: ReadonlyMap<string, string>) {
  const searchStream = searchFor(markers, false);
  let searchName: typeof searchStream | undefined;
  let carried = '';
  return {
    inName(name: string): string[] {
      searchName ??= searchFor(markers, true);
      return searchName(name.replace(/[.-]/g, ''));
    },
    inStream(chunk: Buffer): string[] {
      const text = carried + chunk.toString('latin1');
      // A marker can straddle two chunks, but not two lines.
      carried = text.slice(-23).replace(/^.*\n/s, '');
      return searchStream(text);
    },
  };
}

export type LeakFinder = ReturnType<typeof leakFinder>;
