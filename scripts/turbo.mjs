// Sets the workspace up, and has turbo run the tasks that the arguments name.
import './setup.mjs';
import { run } from './shell.mjs';

run('turbo', ['run', ...process.argv.slice(2), '--output-logs=errors-only', '--concurrency=100%']);
