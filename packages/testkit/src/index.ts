export * from './cli.ts';
export * from './folders.ts';
export * from './locks.ts';
export * from './programs.ts';
export * from './users.ts';
