import { SandboxError } from '../errors.ts';
import type { Backend } from './backend.ts';
export const docker: Backend = () => Promise.reject(new SandboxError('unavailable', 'not written'));
export const podman = docker;
