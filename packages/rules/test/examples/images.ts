import { inFiles, registryEntry, server } from './kinds/files.ts';

const IMAGE = 'ghcr.io/acme/notes:1.2.0';
const docker = (flags, more) => server({ command: 'docker', args: ['run', '--rm', ...flags, IMAGE], ...more });
const env = { env: { NOTES_LANGUAGE: 'en' } };
const dockerfile = (name) => ({ Dockerfile: `FROM node:22\nLABEL io.modelcontextprotocol.server.name="${name}"\n` });
const packages = [{ registryType: 'oci', identifier: IMAGE, transport: { type: 'stdio' } }];

export const images = {
  'manifest/container-stdio': inFiles({}, docker(['-it']), docker(['-i'])),
  'manifest/container-variable': inFiles({}, docker(['-i'], env), docker(['-i', '-e', 'NOTES_LANGUAGE'], env)),
  'security/container-privileges': inFiles({}, docker(['-i', '-v', '/:/notes']), docker(['-i', '-v', 'notes:/notes'])),
  'metadata/image-label': inFiles(
    { 'server.json': { ...registryEntry['server.json'], packages } },
    dockerfile('io.github.acme/Notes'),
    dockerfile('io.github.acme/notes'),
    { note: 'server.json is named `io.github.acme/notes`, and lists an image.' },
  ),
};
