/** One image, named so that it can be installed again with no look-up. It is plain JSON. */
export interface LockedImage {
  /** `HOST/NAME`, or the absolute path of an OCI layout or an archive. */
  readonly from: { readonly repository: string } | { readonly path: string };
  /** Of its index or manifest. An archive of an older Docker has neither, and is known by its configuration's. */
  readonly digest: string;
}

/** What an image says about starting it. */
export interface ImageConfig {
  readonly entrypoint: readonly string[];
  readonly cmd: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** `NAME` or `UID`, with an optional `:GROUP`. Empty means root. */
  readonly user: string;
  readonly workingDir: string;
  readonly volumes: readonly string[];
  readonly labels: Readonly<Record<string, string>>;
}

/** What is known of an image before any layer is read. */
export interface ImageInfo {
  readonly locked: LockedImage;
  /** For reports: `HOST/NAME@DIGEST`, or the digest alone. */
  readonly name: string;
  /** The references that mean it, each in full. */
  readonly references: readonly string[];
  readonly config: ImageConfig;
}

/** As a layer states it. On our disk, all files are ours, and anyone may read them. */
export interface Ownership {
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
}

export interface Restriction extends Ownership {
  readonly path: string;
  readonly isFolder: boolean;
}

/** An image that is ready to be run. */
export interface StagedImage extends ImageInfo {
  /** Absent when a container engine will run it. */
  readonly root?: {
    readonly folder: string;
    /** What not every user may enter, read or execute on the way to a path, the path included. Undefined if nothing is there. */
    restrictionsOn(path: string): readonly Restriction[] | undefined;
  };
  /** For a container engine: its name in the `docker save` archive that `archive` writes. */
  readonly tag: string;
  archive(): Promise<string>;
}
