import { closeSync, openSync } from 'node:fs';
import { launch } from '../src/index.ts';

// Launches with no free descriptor, then with one more each time, until it works. Prints how each launch ended.
const options = JSON.parse(process.env.LAUNCH_OPTIONS);
const attempt = () =>
  launch(options).then(
    async (sandboxed) => `exit ${(await sandboxed.stop()).exit.code}`,
    (error) => `${error.name} ${error.message}`,
  );
// Whatever is loaded on first use is loaded while that is still possible.
const first = await attempt();
console.log(first);
if (first !== 'exit 0') process.exit();

const held = [];
for (let free = 0, ended = ''; ended !== 'exit 0' && free < 50; free++) {
  // Node keeps some pipes of a start that failed, so the count is made anew each time.
  try {
    for (;;) held.push(openSync('/dev/null', 'r'));
  } catch {}
  for (const fd of held.splice(0, free)) closeSync(fd);
  ended = await attempt();
  console.log(ended);
}
