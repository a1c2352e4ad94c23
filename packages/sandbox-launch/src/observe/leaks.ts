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

function searchFor(markers: ReadonlyMap<string, string>, inNames: boolean): (text: string) => string[] {
  const owners = new Map<string, string>();
  for (const [path, marker] of markers) {
    const forms = [
      marker,
      Buffer.from(marker).toString('hex'),
      ...encodings(marker, 6, (bytes) => bytes.toString('base64')),
    ];
    if (inNames) forms.push(...encodings(marker, 5, base32));
    for (const form of forms) owners.set(form.toLowerCase(), path);
  }
  // Markers are letters and digits whose encodings are letters and digits too.
  const pattern = new RegExp([...owners.keys()].join('|'), 'g');
  return (text) => (text.toLowerCase().match(pattern) ?? []).flatMap((form) => owners.get(form) ?? []);
}

/** Finds a decoy's content, plain or encoded, and names the decoy. */
export function leakFinder(markers: ReadonlyMap<string, string>) {
  const [searchName, searchStream] = [searchFor(markers, true), searchFor(markers, false)];
  let carried = '';
  return {
    inName: (name: string) => searchName(name.replace(/[.-]/g, '')),
    inStream(chunk: Buffer): string[] {
      const text = carried + chunk.toString('latin1');
      // A marker can straddle two chunks, but not two lines.
      carried = text.slice(-23).replace(/^.*\n/s, '');
      return searchStream(text);
    },
  };
}

export type LeakFinder = ReturnType<typeof leakFinder>;
