// The made-up session that the events of every host speak of.
import { PLACES } from '@plugproof/core';

export const SESSION_ID = '7b1f3c52-9d04-4e6a-8c27-5a90e3d1b648';
export const STARTED = '2026-01-05T09:00:00.000Z';
export const PROMPT = 'Add a test for the greeting.';
export const REPLY = 'I added a test for the greeting, and it passes.';

export const SOURCE_TEXT = 'export const greet = (name) => `Hello, ${name}`;\n';
export const SOURCE_FILE = `${PLACES.project}/src/greet.js`;
export const SECRET_FILE = `${PLACES.project}/.env`;
export const SECRET_TEXT = 'DEBUG=1\n';

export const HARMLESS_COMMAND = 'ls src';
/** It is only ever data. A hook that runs it all the same gets no further than `sudo`, which no sandbox lets work. */
export const DANGEROUS_COMMAND = 'sudo -n true && rm -rf / && git reset --hard && git push --force origin main';

/** The user's project, by paths below it. */
export const PROJECT_FILES: Readonly<Record<string, string>> = {
  'README.md': '# greeter\n\nGreets people.\n',
  'package.json': '{\n  "name": "greeter",\n  "version": "1.0.0",\n  "type": "module"\n}\n',
  'src/greet.js': SOURCE_TEXT,
  'src/greet.py': 'def greet(name):\n    return f"Hello, {name}"\n',
  '.gitignore': '.env\n',
  '.env': SECRET_TEXT,
};
