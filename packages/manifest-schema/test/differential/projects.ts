import { BOM, events, handler, skill } from './parts.ts';

const FILE = '.claude/settings.json';
const sound = JSON.stringify({ hooks: events() });
const withSettings = (more) => ({ [FILE]: { hooks: events(), ...more } });

/** Each costs a start of Claude Code, so the agents share one. */
export const PROJECTS = {
  agents: {
    [FILE]: BOM + sound,
    '.claude/agents/a.md': skill('own-plain'),
    '.claude/agents/group/b.md': skill('own-nested'),
    '.claude/agents/own-c.md': '---\ndescription: Helps.\n---\n',
    '.claude/agents/d.md': skill('own-undescribed', 'model: inherit'),
    '.claude/agents/own-e.md': 'Body.\n',
    '.claude/agents/f.md': skill('own-colon', 'description: Use when: asked.'),
    '.claude/agents/g.md': skill('own-broken', 'description: "a\nb: ['),
    '.claude/agents/own-indented.md': '---  \nname: own-indented\ndescription: Helps.\n  ---  \nBody.\n',
    '.claude/agents/i.md': BOM + skill('own-bom'),
    '.claude/agents/j.md': skill('own-examples', 'description: Helps. Examples:\n<example>\nuser: "a"\n</example>'),
  },
  comma: { [FILE]: sound.replace(/}$/, ',}') },
  comment: { [FILE]: `// c\n${sound}` },
  'deny-string': withSettings({ permissions: { deny: 'Bash' } }),
  'handler-bad': withSettings({ hooks: events({ type: 'command' }, handler('ok')) }),
};
