import type { Snapshot } from '@plugproof/core';
import { componentText, runsInlineShell } from '../../inline-shell.ts';
import { impliedEndings } from '../../interpreters.ts';
import type { Component } from '../../model.ts';
import { expectExecutable, expectPath, kindOf } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { inlineScripts } from '../../scripts-run.ts';

/** Checks the plugin's own scripts that inline shell runs. If one cannot start, Claude Code gives up the whole skill. */
export function checkInlineScripts(log: Problems, files: Snapshot, components: readonly Component[]): void {
  for (const { file } of components.filter(runsInlineShell)) {
    for (const { path, at, interpreter } of inlineScripts(file, componentText(files, file))) {
      if (!path || impliedEndings(interpreter ?? '').some((ending) => kindOf(files, path + ending))) continue;
      if (expectPath(log, files, path, at, 'skip') && !interpreter) expectExecutable(log, files, path, at, 'skip');
    }
  }
}
