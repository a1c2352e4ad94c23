export * from './folders.ts';
export * from './programs.ts';
