import './setup.mjs';
import { createRequire } from 'node:module';
import { CLI } from './shell.mjs';

// npm runs scripts from the root, but arguments are meant from where the user is.
process.chdir(process.env.INIT_CWD ?? '.');
createRequire(import.meta.url)(CLI);
