export { FORMATS, type Format, type RenderOptions } from './options.ts';
export { render } from './render.ts';
