const MiB = 1024 * 1024;

/** The bounds on the size and nesting of input. Each is well above what real packages need. */
export const LIMITS = {
  /** A manifest, skill, configuration or request that is parsed. */
  documentBytes: 16 * MiB,
  /** The YAML at the head of a skill, command or agent. */
  frontmatterBytes: 64 * 1024,
  /** A saved report or evidence file. */
  reportBytes: 256 * MiB,
  /** One shipped file that is read. */
  fileBytes: 512 * MiB,
  fileCount: 500_000,
  archiveBytes: 1024 * MiB,
  archiveExpandedBytes: 4096 * MiB,
  /** All the layers of a container image. */
  imageBytes: 4096 * MiB,
  imageExpandedBytes: 8192 * MiB,
  imageLayers: 256,
  /** Folders, JSON, YAML and schemas. */
  nesting: 128,
  yamlAliases: 100,
  /** One protocol message. */
  lineBytes: 16 * MiB,
  pages: 1000,
} as const;
