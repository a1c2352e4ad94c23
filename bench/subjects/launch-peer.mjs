import { spawnSync } from 'node:child_process';
import { SandboxManager } from '../../.tools/bench/node_modules/@anthropic-ai/sandbox-runtime/dist/index.js';

await SandboxManager.initialize({
  network: { allowedDomains: [], deniedDomains: [] },
  filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
});
const { status } = spawnSync(await SandboxManager.wrapWithSandbox('true'), { shell: true, stdio: 'inherit' });
await SandboxManager.reset();
console.log(`exit ${status}`);
