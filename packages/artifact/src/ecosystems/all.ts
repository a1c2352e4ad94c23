// One line an ecosystem.
export { npm } from './npm/index.ts';
