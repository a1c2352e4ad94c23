// One line an ecosystem.
export { npm } from './npm/index.ts';
export { oci } from './oci/index.ts';
export { pypi } from './pypi/index.ts';
