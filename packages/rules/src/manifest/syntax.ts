import type { RuleTable } from '../rule-table.ts';

/** Files that a host cannot parse. */
export const syntaxTexts = {
  'invalid-archive': [
    'error',
    'Bytes follow the end of a bundle',
    'A strict ZIP reader refuses such a file, though `mcpb` and `unzip` open it. An appended signature is a warning, since the format asks readers to accept it.',
    'Pack it again, and append nothing.',
  ],
  'invalid-json': [
    'error',
    'A JSON file cannot be read by its host',
    'Most hosts read strict JSON only. One stray comma or byte-order mark costs the whole manifest, or every server or hook in the file, often without a message.',
    'Mend the syntax, and save the file as UTF-8 without a byte-order mark.',
  ],
  'duplicate-key': [
    'warning',
    'A key is given twice',
    'One value silently wins, and some hosts refuse the file.',
    'Keep one of the two.',
  ],
  'invalid-frontmatter': [
    'error',
    'The frontmatter of a skill, command or agent cannot be read',
    'Codex drops such a skill. Claude Code loads it without its description and settings, so the model does not know when to use it.',
    'Start the file with valid YAML between two lines of three hyphens.',
  ],
  'invalid-toml': [
    'error',
    'A TOML file cannot be read',
    'Codex does not start with a broken config.toml, and nothing can be built from a broken pyproject.toml.',
    'Mend the syntax, and save the file as UTF-8.',
  ],
} satisfies RuleTable;
