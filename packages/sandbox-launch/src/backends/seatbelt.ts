import { SandboxError } from '../errors.ts';
import type { Backend } from './backend.ts';
export const seatbelt: Backend = () => Promise.reject(new SandboxError('unavailable', 'not written'));
