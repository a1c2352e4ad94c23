const encode = (path: string) => path.replace(/[\0- \\#]/g, (c) => `\\${c.charCodeAt(0).toString(8).padStart(3, '0')}`);

/** One line for `mount --all --fstab`, which makes any number of mounts for the price of one process. */
export const fstabLine = (source: string, target: string, type: string, options: string): string =>
  `${encode(source)} ${encode(target)} ${type} ${options} 0 0\n`;
