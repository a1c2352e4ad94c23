import { Field } from './field.ts';
import { keyPlace, parsedMarkdown } from './formats/skills/markdown.ts';
import { INLINE_SHELL } from './hosts/hook-contract.ts';
import { inlineShellOf, runsInlineShell } from './inline-shell.ts';
import type { Component, Hook, Target } from './model.ts';
import { isPluginFormat } from './traits.ts';

/** The hooks of a target's hooks files, then those in the frontmatter of its skills and commands, then inline shell. */
export function executedHooks(target: Target): Hook[] {
  const inline = inlineShellOf(target).map(({ command, at, component }): Hook => {
    const shell = parsedMarkdown(target.files, component.file)?.data?.shell;
    return {
      event: INLINE_SHELL,
      type: 'command',
      command: { value: command, at },
      handler: { shell },
      hosts: ['claude-code'],
      at,
    };
  });
  // Claude Code ignores the hooks of a plugin's agent.
  const isPlugin = target.formats.some(isPluginFormat);
  const mayHaveHooks = (part: Component) =>
    runsInlineShell(part) || (part.kind === 'agent' && !isPlugin && part.hosts.includes('claude-code'));
  return [
    ...target.hooks,
    ...target.components.filter(mayHaveHooks).flatMap((part) => frontmatterHooks(target, part)),
    ...inline,
  ];
}

function frontmatterHooks({ files }: Target, { file }: Component): Hook[] {
  const markdown = parsedMarkdown(files, file);
  if (!markdown?.data?.hooks) return [];
  const head = markdown.text.slice(0, markdown.bodyOffset);
  return new Field(markdown.data.hooks, file).members().flatMap((event) =>
    event.items().flatMap((group) =>
      group
        .get('hooks')
        .items()
        .map((handler): Hook => {
          const [value, matcher] = [handler.get('command').text, group.get('matcher').text];
          const offset = value ? head.indexOf(value) : -1;
          const at = offset < 0 ? keyPlace(markdown, 'hooks') : { file, offset, length: value?.length };
          return {
            event: event.name,
            type: handler.get('type').text ?? 'command',
            command: value === undefined ? undefined : { value, at },
            matcher: matcher === undefined ? undefined : { value: matcher, at },
            handler: handler.object,
            hosts: ['claude-code'],
            at,
          };
        }),
    ),
  );
}
