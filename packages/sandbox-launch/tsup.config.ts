import type { Plugin } from 'esbuild';
import { defineConfig } from 'tsup';
import library from '../../tsup.library.ts';

/** An `import` of a built-in module reads all its exports, and so loads parts of Node that a launch never uses. */
const builtinsOnDemand: Plugin = {
  name: 'builtins-on-demand',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: 'builtin' }));
    onLoad({ filter: /./, namespace: 'builtin' }, async ({ path }) => {
      const names = Object.keys(await import(path)).filter((name) => name !== 'default');
      const exports = names.map((name) => `export const ${name} = /* @__PURE__ */ take('${name}');`);
      return { contents: [`const take = (name) => process.getBuiltinModule('${path}')[name];`, ...exports].join('\n') };
    });
  },
};

export default defineConfig({
  ...library,
  // One file loads faster than several.
  splitting: false,
  esbuildPlugins: [builtinsOnDemand],
});
