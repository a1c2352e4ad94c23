export { defuseCommands, toJson } from './escape.ts';
export { FORMATS, type Format, type RenderOptions } from './options.ts';
export { render } from './render.ts';
export { RUN_FORMATS, type RunFormat, renderRun } from './run/index.ts';
