import type { StdioLaunch } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import { canStart } from '../../entry-file.ts';
import type { Field } from '../../field.ts';
import type { DeclaredServer, ReadInput } from '../../model.ts';
import { expectPath, inside, kindOf } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { quote } from '../../shape.ts';
import { startsFromWorkingTree } from '../../working-tree.ts';

/** False when the launch names a file that the bundle lacks. `mcpb pack` takes a folder's working tree. */
export function checkEntry(
  log: Problems,
  input: ReadInput,
  server: Field,
  launch: StdioLaunch<Word>,
  declared: DeclaredServer,
): boolean {
  const { files, origin } = input;
  const entry = server.get('entry_point');
  const path = inside(entry.text?.replace('${__dirname}/', '') ?? '');
  const compiled = server.get('type').text === 'binary';
  // On Windows the host adds the ending.
  if (compiled && path && kindOf(files, `${path}.exe`) && !kindOf(files, path)) return false;

  const before = log.list.length;
  const options = { compiled, relativeFix: (relative: string) => `Write \${__dirname}/${relative}.` };
  const starts = (origin === 'folder' ? startsFromWorkingTree : canStart)(log, input, launch, declared, options);
  if (log.list.length === before && path && !files.leftOut(path)) expectPath(log, files, path, entry.at, 'objection');
  // Where the host starts a bundle is not specified.
  for (const problem of log.list.splice(before))
    log.list.push(problem.kind === 'relative-path' ? { ...problem, effect: 'objection' } : problem);
  return starts;
}

export function checkIcon(log: Problems, { files, origin }: ReadInput, icon: Field): void {
  if (icon.text === undefined) return;
  const path = inside(icon.text);
  if (path === undefined || /^https?:|\$\{/.test(icon.text)) {
    log.add(
      'objection',
      'invalid-path',
      icon.at,
      `the icon ${quote(icon.text)} is not a relative path in the bundle`,
      'Ship a PNG file, and name it as in "icon.png".',
    );
  } else if (origin === 'file' || files.leftOut(path)) return;
  else if (expectPath(log, files, path, icon.at, 'objection') && !/\.png$/i.test(path))
    log.add(
      'objection',
      'invalid-value',
      icon.at,
      'the icon is not a PNG file',
      'Use a PNG: mcpb validate refuses others.',
    );
}

export function checkArchive(log: Problems, { archiveFlaw }: ReadInput, file: string): void {
  if (archiveFlaw === 'stray-bytes')
    log.add('reject', 'invalid-archive', { file }, 'stray bytes follow the end of the ZIP archive');
  if (archiveFlaw === 'undeclared-signature') {
    const message = "the signature is not declared as the archive's comment, so a strict ZIP reader refuses the bundle";
    log.add(
      'objection',
      'invalid-archive',
      { file },
      message,
      'Sign it with a tool that sets the length of the comment.',
    );
  }
}
