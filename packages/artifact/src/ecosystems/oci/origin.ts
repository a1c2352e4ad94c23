import type { Bytes } from './bytes.ts';
import type { Description } from './manifest.ts';

/** A registry, a layout or an archive that images are read from. */
export interface Origin {
  describe(digest: string): Promise<Description>;
  /** The bytes of a layer, by its `id`. They have not been checked. */
  blob(id: string): Bytes;
  close(): void;
}
