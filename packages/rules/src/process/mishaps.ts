import { defineRule } from '../rule.ts';
import { lastWords } from './last-words.ts';
import { endOf } from './start-failed.ts';

export const secondCopy = defineRule({
  id: 'protocol/second-copy',
  severity: 'warning',
  needs: ['server', 'mishaps'],
  summary: 'A second copy of the server cannot start',
  why: 'A host starts one copy of a stdio server for each window or session, and only the first can have a fixed port.',
  fix: 'Let the system choose the port, or carry on without it when it is taken.',
  *check({ server, mishaps }) {
    const ending = mishaps?.secondCopy;
    if (!ending) return;
    const message = `while one copy listens on port ${ending.ports.join(', ')}, a second ${endOf(ending)}`;
    yield { at: server.at, message, detail: lastWords(ending.stderr) };
  },
});

export const readOnlyFolder = defineRule({
  id: 'behaviour/read-only-folder',
  severity: 'error',
  needs: ['server', 'mishaps'],
  summary: 'The server dies when its working folder is read-only',
  why: "Claude Desktop starts servers in the root of the disk, where they cannot write. For a plugin, which starts in the user's project, it is a warning.",
  fix: "Write under the user's home or the temporary folder, and carry on when a log cannot be written.",
  *check({ server, mishaps }) {
    const ending = mishaps?.readOnlyFolder;
    if (!ending) return;
    const isForDesktop = server.hosts.length === 0 || server.hosts.includes('claude-desktop');
    yield {
      at: server.at,
      severity: isForDesktop ? 'error' : 'warning',
      message: `the server writes ${ending.path} as it starts, and ${endOf(ending)} in a read-only working folder`,
      detail: lastWords(ending.stderr),
      ...(isForDesktop && { hosts: ['claude-desktop'], effect: 'reject' }),
    };
  },
});

export const crashOnExit = defineRule({
  id: 'protocol/crash-on-exit',
  severity: 'warning',
  needs: ['server', 'mishaps'],
  summary: 'The server crashes when it is told to stop',
  why: 'Its clean-up is cut short at the end of every session, and the host logs an error.',
  fix: 'Mend what its error output says, so that it exits with code 0 when stdin ends.',
  *check({ server, mishaps }) {
    const ending = mishaps?.shutdown;
    if (!ending) return;
    const message = `when its input was closed, the server crashed and ${endOf(ending)}`;
    yield { at: server.at, message, detail: lastWords(ending.stderr) };
  },
});
