import { posix } from 'node:path';
import type { Component, Target } from '@plugproof/manifest-schema';
import {
  componentText,
  inlineScripts,
  instructedScripts,
  isPluginFormat,
  parentOf,
  runsInlineShell,
  type ScriptRun,
} from '@plugproof/manifest-schema/internal';
import { onceEach } from '../once-each.ts';

export interface SkillScript extends ScriptRun {
  readonly component: Component;
  /** The host runs it as it stands. Any other is only something that the model is told to run. */
  readonly inline: boolean;
}

/** Where a skill lies when it is copied by hand into a project or a home folder. */
export const HOST_FOLDER = /\.(?:claude|agents|codex|cursor|gemini)\//;
/** A text about writing plugins is full of the paths of other plugins. */
const TEACHES_PLUGINS = /\b(?:plugin|hooks)\.json\b/;

/** More findings about one text would tell its author nothing new. */
const MOST_SCRIPTS = 500;

/** The scripts that a plugin's skills and commands run. Only a plugin is copied away from what lies around it. */
export const skillScripts = onceEach((target: Target): SkillScript[] =>
  (target.formats.some(isPluginFormat) ? target.components : []).flatMap((component) => {
    const { kind, file } = component;
    if ((kind !== 'skill' && kind !== 'command') || !file.endsWith('.md')) return [];
    const text = componentText(target.files, file);
    const inline = runsInlineShell(component) ? inlineScripts(file, text) : [];
    const instructed =
      mayMislead(target, file, text) && !TEACHES_PLUGINS.test(text) ? instructedScripts(file, text) : [];
    return [
      ...inline.map((run) => ({ ...run, component, inline: true })),
      ...instructed.slice(0, MOST_SCRIPTS).map((run) => ({ ...run, component, inline: false })),
    ];
  }),
);

/** Most skills name no path that a rule could object to, and their code need not be read. */
function mayMislead({ files, dir }: Target, file: string, text: string): boolean {
  if (text.includes('CLAUDE_') || HOST_FOLDER.test(text) || (dir !== '' && text.includes(`${dir}/`))) return true;
  const paths = new Set(text.match(/(?:scripts|dist)\/[\w./-]{1,200}/g));
  return [...paths].some((path) => files.leftOut(posix.join(parentOf(file), path)));
}
