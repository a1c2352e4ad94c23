import { launch } from '../dist/index.js';

// A launcher of its own, for tests that kill it or hand it an open file. It loads the build, as it is started many times.
if (process.env.ANNOUNCE) console.log('launching');
const options = JSON.parse(process.env.LAUNCH_OPTIONS);
const sandboxed = await launch({ ...options, onBlocked: options.onBlocked && (() => {}) });
sandboxed.stdout.pipe(process.stdout);
await sandboxed.exited;
await sandboxed.stop();
