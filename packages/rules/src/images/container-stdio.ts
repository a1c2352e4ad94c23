import { switchedOn } from '@plugproof/core/internal';
import { defineRule } from '../rule.ts';
import { containerRuns } from './runs.ts';

export const containerStdio = defineRule({
  id: 'manifest/container-stdio',
  severity: 'error',
  summary: "A container's standard streams do not reach the host",
  why: 'A host speaks to the server through pipes. Without `-i` the server reads the end of its input at once. With `-t`, Docker refuses to start, since its input is no terminal. With `-d` it prints an id and exits.',
  fix: 'Write `docker run -i --rm`, with no `-t` and no `-d`.',
  needs: ['target'],
  *check({ target }) {
    for (const { server, run, at } of containerRuns(target)) {
      if (server.launch?.kind === 'stdio' && server.launch.serves) continue;
      const [tty, detach, input] = ['tty', 'detach', 'interactive'].map((name) => switchedOn(run, name));
      const fault =
        (detach && {
          arg: detach.arg,
          message: '-d detaches the container, so the host cannot speak to it',
          fix: 'Remove -d.',
        }) ??
        (tty && {
          arg: tty.arg,
          message: '-t asks for a terminal (TTY), and a host gives only pipes',
          fix: 'Write -i without -t.',
        }) ??
        (input
          ? undefined
          : {
              arg: run.imageArg,
              message: 'without -i the container gets no input, so the server hears nothing',
              fix: 'Add -i before the name of the image.',
            });
      if (fault) yield { message: fault.message, fix: fault.fix, at: at(fault.arg), server: server.name };
    }
  },
});
