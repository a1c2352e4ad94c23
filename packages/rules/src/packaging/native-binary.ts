import { valueAt } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { some } from './npm-package.ts';

export const nativeBinary = defineRule({
  id: 'packaging/native-binary',
  severity: 'warning',
  summary: 'A bundle holds a native module',
  why: 'It was built for one system, and often for one version of Node or Python. With another, the extension installs and then disconnects.',
  fix: 'Use a package with no native code, or build a bundle for each platform and say which in "compatibility".',
  needs: ['target'],
  *check({ target }) {
    const manifest = target.readings.find(({ format }) => format === 'mcpb')?.manifest?.value;
    if (!manifest || target.origin !== 'archive' || valueAt(manifest, '/server/type') === 'binary') return;
    // `prebuilds` holds one for each platform, and the package picks among them.
    const native = target.files.files.filter(
      ({ path }) => /\.(?:node|pyd|so)$/.test(path) && !path.includes('/prebuilds/'),
    );
    const [first] = native;
    if (!first) return;
    const names = new Set(native.map(({ path }) => path.slice(path.lastIndexOf('/') + 1)));
    yield { message: `the bundle is tied to one platform by ${some([...names])}`, at: { file: first.path } };
  },
});
