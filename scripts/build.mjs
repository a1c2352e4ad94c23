import './setup.mjs';
import { run } from './shell.mjs';

run('turbo', ['run', 'build', '--output-logs=errors-only', '--concurrency=100%']);
