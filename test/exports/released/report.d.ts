import { Report, RunReport } from "./core.js";
declare const defuseCommands: (text: string) => string;
declare const toJson: (value: unknown) => string;
declare const FORMATS: readonly [ "text", "json", "markdown", "sarif", "junit", "github", "html", "pdf"
];
type Format = (typeof FORMATS)[number];
interface RenderOptions { readonly color?: boolean; readonly width?: number; readonly verbose?: boolean; readonly pathPrefix?: string; readonly anchors?: ReadonlyMap<string, string>; }
declare function render(report: Report, format: Exclude<Format, "pdf">, options?: RenderOptions): Promise<string>;
declare function render(report: Report, format: Format, options?: RenderOptions): Promise<string | Uint8Array>;
declare const RUN_FORMATS: readonly [ "text", "json", "markdown", "html", "pdf"
];
type RunFormat = (typeof RUN_FORMATS)[number];
declare function renderRun(run: RunReport, format: RunFormat, options?: RenderOptions): Promise<string | Uint8Array>;
export { FORMATS, type Format, RUN_FORMATS, type RenderOptions, type RunFormat, defuseCommands, render, renderRun, toJson };
