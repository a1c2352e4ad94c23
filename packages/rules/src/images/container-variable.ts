import { defineRule } from '../rule.ts';
import { containerRuns } from './runs.ts';

/** What the `docker` program itself may be meant to read. */
const FOR_THE_CLIENT =
  /^(?:(?:DOCKER|PODMAN|CONTAINERS?|CONTAINERD|REGISTRY|XDG|SSH|SSL_CERT|LC)_\w+|\w+_PROXY|PATH|HOME|LANG|TE?MP(?:DIR)?|USER(?:PROFILE)?|(?:LOCAL)?APPDATA|PROGRAM(?:DATA|FILES)|SYSTEMROOT)$/i;

export const containerVariable = defineRule({
  id: 'manifest/container-variable',
  severity: 'warning',
  summary: 'A variable is set for `docker`, and never reaches the container',
  why: "An entry's `env` is that of the `docker` program. The container gets only what `-e` names.",
  fix: 'Add `-e NAME` before the name of the image.',
  needs: ['target'],
  *check({ target }) {
    for (const { server, run } of containerRuns(target)) {
      // Such a file may name variables to pass on.
      if (run.options.some(({ name }) => name === 'env-file' || name === 'env-host')) continue;
      const passed = run.options.flatMap(({ name, value }) => (name === 'env' ? value.replace(/=.*/s, '') : []));
      // Some hosts fill a placeholder in an argument from these too.
      const referred = server.declared.args.flatMap(({ value }) => value.match(/(?<=\$\{?(?:env:)?)\w+/g) ?? []);
      const isUsed = (name: string) =>
        referred.includes(name) ||
        passed.some((each) => (each.endsWith('*') ? name.startsWith(each.slice(0, -1)) : each === name));
      const lost = Object.entries(server.declared.env).filter(([name]) => !FOR_THE_CLIENT.test(name) && !isUsed(name));
      const names = lost.map(([name]) => name);
      if (lost[0])
        yield {
          message: `${names.join(', ')} never ${names.length > 1 ? 'reach' : 'reaches'} the container`,
          fix: `Add ${names.map((name) => `-e ${name}`).join(' ')} before the name of the image.`,
          at: lost[0][1].at,
          server: server.name,
          secret: true,
        };
    }
  },
});
