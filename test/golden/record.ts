// Records a fixture from a released build: PLUGPROOF_CLI=…/plugproof.cjs npx tsx test/golden/record.ts FIXTURE…
import { writeFileSync } from 'node:fs';
import { FIXTURES } from './fixtures.ts';
import { runnerFor, storedPath } from './outputs.ts';

for (const name of process.argv.slice(2)) {
  const run = runnerFor(name);
  const outputs = [];
  const record = async (line) => outputs.push({ line, ...(await run(line)) });
  for (const line of FIXTURES[name].runs) {
    await record(line);
    if (line.startsWith('plan')) await record(line.replace('plan', `gate --approve ${outputs.at(-1).json.digest}`));
  }
  writeFileSync(storedPath(name), outputs.map((output) => `${JSON.stringify(output)}\n`).join(''));
}
