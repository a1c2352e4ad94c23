import { testRule } from '@plugproof/testkit/rules';
import { containerPrivileges } from '../src/images/container-privileges.ts';
import { containerStdio } from '../src/images/container-stdio.ts';
import { containerVariable } from '../src/images/container-variable.ts';
import { imageLabel } from '../src/images/image-label.ts';
import { unpinnedLauncher } from '../src/security/unpinned-launcher.ts';

const NAME = 'io.github.acme/notes';
const LABEL = 'io.modelcontextprotocol.server.name';
const client = (line, more) => {
  const [command, ...args] = line.replace('IMAGE', 'acme/notes:1.2.0').split(' ');
  return { '.mcp.json': { mcpServers: { notes: { command, args, ...more } } } };
};
const run = (flags, more) => client(`docker run ${flags} IMAGE`, more);
const entry = (fields = {}) => ({
  'server.json': {
    name: NAME,
    description: 'Keeps notes.',
    version: '1.2.0',
    packages: [
      { registryType: 'oci', identifier: 'ghcr.io/acme/notes:1.2.0', transport: { type: 'stdio' }, ...fields },
    ],
  },
});
const named = (name, value) => ({ runtimeArguments: [{ type: 'named', name, value }] });

testRule(containerStdio, {
  passes: [
    ...['-i', '--rm --interactive=true', '-ie A=1', '-ieTERM=dumb', '-i --tty=false', '-i --name -t'].map((flags) =>
      run(flags),
    ),
    client('docker run -i IMAGE -t stdio -d'),
    client('docker exec -it notes serve'),
    client('docker mcp gateway run'),
    client('docker compose run --rm notes'),
    entry(),
    entry({ ...named('-t'), transport: { type: 'streamable-http', url: 'http://localhost:8080/mcp' } }),
  ],
  fails: [
    { files: run('--rm -it'), at: '/mcpServers/notes/args/2', message: /terminal/ },
    { files: client('podman container run -ti IMAGE'), message: /terminal/ },
    { files: client('cmd /c docker.exe --context x run -i --tty IMAGE'), at: '/mcpServers/notes/args/6' },
    { files: run('-di'), message: /detaches/ },
    { files: client('docker run --rm IMAGE -i'), message: /without -i/ },
    { files: run('-i=false'), message: /without -i/ },
    { files: entry(named('-t')), file: 'server.json', message: /terminal/ },
  ],
});

testRule(containerVariable, {
  passes: [
    run('-i -e KEY', { env: { KEY: 'a', DOCKER_HOST: 'ssh://b', https_proxy: 'c' } }),
    run('-i --env=KEY=${KEY}', { env: { KEY: 'a' } }),
    run('-i --env-file .env', { env: { KEY: 'a' } }),
    entry({ environmentVariables: [{ name: 'KEY', default: 'a' }] }),
  ],
  fails: [
    {
      files: run('-i -e KEY_ID', { env: { KEY: 'a', KEY_ID: 'b' } }),
      at: '/mcpServers/notes/env/KEY',
      message: /^KEY never/,
    },
    { files: client('docker run -i IMAGE -e KEY', { env: { KEY: 'a' } }) },
  ],
});

const flagged = (flags, message, severity = 'error') => ({ files: run(`-i ${flags}`), message, severity });

testRule(containerPrivileges, {
  passes: [
    ...[
      '-v /home/ann/notes:/notes',
      '-v ${HOME}/notes:/root',
      '-v root:/root',
      '-v /root',
      '-v C:\\Users\\ann\\notes:/notes',
      '--mount type=volume,src=home,dst=/home',
      '--privileged=false --network none --pid container:a --cap-add NET_BIND_SERVICE',
    ].map((flags) => run(`-i ${flags}`)),
    client('docker run -i IMAGE --privileged -v /:/host'),
  ],
  fails: [
    flagged('--privileged', /full control/),
    flagged('--pid host', /processes/),
    flagged('--net=host', /network/, 'warning'),
    flagged('--cap-add=sys_admin', /weakens/, 'warning'),
    ...['-v /:/host:ro', '-v/:/host', '--volume=/etc/..:/h', '-v C:\\:/c', '--mount type=bind,source=/,target=/h'].map(
      (flags) => flagged(flags, /whole disk/),
    ),
    ...['~', '${HOME}', '$HOME/', '/home/ann', '/Users', 'C:\\Users\\ann', '/root'].map((path) =>
      flagged(`-v ${path}:/h`, /whole home/),
    ),
    ...['/var/run/docker.sock', '//var/run/docker.sock', '/run/user/1000/podman/podman.sock', '/var/run'].map((path) =>
      flagged(`-v ${path}:/s`, /engine's socket/),
    ),
    { files: entry(named('-v', '/:/host')), at: '/packages/0/runtimeArguments/0/value' },
  ],
});

const tagged = (tag) => client(`docker run -i localhost:5000/notes${tag}`);

testRule(unpinnedLauncher, {
  passes: [
    ...[':1.2.0', ':v1.2.0-alpine', ':2026-01-31', ':sha-1a2b3c4', `:1@sha256:${'a'.repeat(64)}`].map(tagged),
    entry(),
  ],
  fails: [
    ...['', ':latest', ':3', ':v1', ':22-alpine'].map((tag) => ({ files: tagged(tag) })),
    { files: entry({ identifier: 'ghcr.io/acme/notes:latest' }), at: '/packages/0/identifier' },
  ],
});

const built = (Dockerfile, files) => ({ ...entry(), Dockerfile, ...files });
const withLabels = (labels) => ({ listedImages: [{ identifier: 'ghcr.io/acme/notes:1.2.0', labels }] });

testRule(imageLabel, {
  passes: [
    entry(),
    built(`FROM a\r\nlabel a=b \\\r\n  # the name\r\n  "${LABEL}"='${NAME}'\r\n`),
    built(`FROM a AS Base\nLABEL ${LABEL} ${NAME}\nFROM --platform=x base\nRUN python <<E\nfrom a import b\nE\n`),
    built(`FROM a\nARG NAME\nLABEL ${LABEL}=$NAME\n`),
    built('FROM a\n', { '.github/workflows/release.yml': `labels: ${LABEL}=${NAME}` }),
    built('FROM a\n', { 'Dockerfile.release': 'FROM b\n' }),
  ],
  fails: [
    {
      files: built(`FROM a\n\nLABEL ${LABEL}="io.github.Acme/notes"\n`),
      severity: 'error',
      file: 'Dockerfile',
      line: 3,
    },
    { files: built(`FROM a\n# LABEL ${LABEL}=${NAME}\n`), severity: 'warning', message: /^Dockerfile sets no label/ },
    { files: built(`FROM a AS build\nLABEL ${LABEL}=${NAME}\nFROM b\n`), message: /^the last stage/, line: 3 },
    { files: entry(), facts: withLabels({}), severity: 'error', at: '/packages/0/identifier' },
    {
      files: built(`FROM a\nLABEL ${LABEL}=${NAME}\n`),
      facts: withLabels({ [LABEL]: 'a/b' }),
      message: /claims the name "a\/b"/,
    },
  ],
});
