export * from './cli.ts';
export * from './folders.ts';
export * from './programs.ts';
