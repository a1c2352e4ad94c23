export const FORMATS = ['text', 'json', 'markdown', 'sarif', 'junit', 'github', 'html', 'pdf'] as const;
export type Format = (typeof FORMATS)[number];

export interface RenderOptions {
  /** Text: use terminal colours. */
  readonly color?: boolean;
  /** Text: wrap at this column. Without it no message is wrapped, so that logs can be searched. */
  readonly width?: number;
  /** Text, Markdown and PDF: show every note, repeat, target and scorecard row. */
  readonly verbose?: boolean;
  /** SARIF and annotations: the folder that the report's paths start from, relative to the repository's root. */
  readonly pathPrefix?: string;
  /** SARIF and annotations: by a target's path, a file of the repository to carry findings that name none. */
  readonly anchors?: ReadonlyMap<string, string>;
}
