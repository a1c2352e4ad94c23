import { launch } from '../src/index.ts';

// A launcher of its own, for tests that kill it or hand it an open file.
const sandboxed = await launch(JSON.parse(process.env.LAUNCH_OPTIONS));
sandboxed.stdout.pipe(process.stdout);
await sandboxed.exited;
await sandboxed.stop();
