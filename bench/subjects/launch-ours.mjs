import { launch } from '../../packages/sandbox-launch/dist/index.js';

const sandboxed = await launch({ command: 'true', observe: process.argv[2] === 'observed' });
await sandboxed.exited;
const { exit } = await sandboxed.stop();
console.log(`verified ${sandboxed.receipt.verified}, exit ${exit.code}`);
