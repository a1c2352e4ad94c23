import { launch } from '../src/index.ts';

// A launcher of its own, for tests that kill it or hand it an open file.
if (process.env.ANNOUNCE) console.log('launching');
const sandboxed = await launch(JSON.parse(process.env.LAUNCH_OPTIONS));
sandboxed.stdout.pipe(process.stdout);
await sandboxed.exited;
await sandboxed.stop();
