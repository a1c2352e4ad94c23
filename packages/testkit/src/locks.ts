const GRANTS = {
  secrets: [],
  allowHosts: [],
  mounts: [],
  allowedTools: 'all',
  definitions: { instructions: [], tools: [], prompts: [], resourceTemplates: [] },
};

/** A lock's server that is well formed, for tests that read a lock and start nothing. */
export const lockedPackage = (ecosystem, name, version = '1.4.0') => ({
  ...GRANTS,
  target: `${ecosystem}:${name}`,
  release: { name, version },
  command: { args: [], env: {} },
  sandbox: { backend: 'auto', limits: { memoryBytes: 1, processes: 1, scratchBytes: 1, cpus: 1 } },
  code: { ecosystem, name, packages: {} },
});

export const lockedRemote = (url) => ({
  ...GRANTS,
  target: url,
  release: { name: 'remote' },
  remote: { url, headers: {} },
});

export const lockOf = (servers) => JSON.stringify({ formatVersion: 1, servers });
