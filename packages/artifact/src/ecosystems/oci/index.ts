import type { Ecosystem } from '../ecosystem.ts';

export const oci = {
  id: 'oci',
  format: 'oci',
  open: async (spec, io) => (await import('./open.ts')).openImage(spec, io),
  install: async (input, io) => (await import('./install.ts')).install(input, io),
  installFromLock: async (code, place, io) => (await import('./install.ts')).installFromLock(code, place, io),
} satisfies Ecosystem;
