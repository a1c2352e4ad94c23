/** `${env:NAME}`: how the configuration refers to the caller's environment. */
export const REFERENCE = /\$\{env:([A-Za-z_]\w*)\}/g;

export const referenceTo = (name: string): string => `\${env:${name}}`;

export const referencesIn = (text: string): string[] => [...text.matchAll(REFERENCE)].map(([, name = '']) => name);
