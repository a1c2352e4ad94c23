import { BOM } from './parts.ts';

const sound = { name: 'a', source: './a' };
const market = (fields) => ({ name: 'NAME', owner: { name: 'Owner' }, plugins: [sound], ...fields });
/** The entry under test, for the plugin in `b`, beside a sound one. */
const second = (entry, fields) => market({ plugins: [sound, { name: 'b', source: './b', ...entry }], ...fields });

/** Each is written as `.claude-plugin/marketplace.json`, which both hosts read, beside the plugins `a` and `b`. */
export const MARKETPLACES = {
  sound: second({}, { $schema: 'x', note: 'x' }),
  bom: BOM + JSON.stringify(market({})),
  comma: JSON.stringify(market({})).replace(/}$/, ',}'),
  unnamed: market({ name: undefined }),
  'name-space': market({ name: 'a b' }),
  'name-dot': market({ name: 'a.b' }),
  'name-reserved': market({ name: 'agent-skills' }),
  'name-official': market({ name: 'my-claude-official' }),
  'no-owner': market({ owner: undefined }),
  'owner-string': market({ owner: 'Owner' }),
  'no-plugins': market({ plugins: undefined }),
  'entry-unnamed': second({ name: undefined }),
  'entry-name-space': second({ name: 'b b' }),
  'entry-no-source': second({ source: undefined }),
  'entry-bare-path': second({ source: 'b' }),
  'entry-plugin-root': second({ source: 'b' }, { metadata: { pluginRoot: '.' } }),
  'entry-climbs': second({ source: './a/../b' }),
  'entry-missing': second({ source: './gone' }),
  'entry-local-object': second({ source: { source: 'local', path: './b' } }),
  'entry-policy': second({ policy: { installation: 'ALWAYS' } }),
  'entry-category-list': second({ category: ['x'] }),
  'entry-author-string': second({ author: 'A' }),
  'entry-tags-string': second({ tags: 'x' }),
  'entry-strict-string': second({ strict: 'no' }),
};

/** Those that fetch a plugin are only added, never installed from. */
export const COPILOT_MARKETPLACES = {
  ...MARKETPLACES,
  'name-underscore': market({ name: 'a_b' }),
  'entry-name-dot': second({ name: 'b.c' }),
  'entry-name-long': second({ name: 'b'.repeat(65) }),
  'entry-name-twice': second({ name: 'a' }),
  'entry-description-null': second({ description: null }),
  'entry-author-unnamed': second({ author: {} }),
  'entry-leaves': second({ source: '../b' }),
  'entry-below-root': second({}, { metadata: { pluginRoot: './a' } }),
  'entry-github': second({ source: { source: 'github', repo: 'owner/b' } }),
  'entry-github-no-repo': second({ source: { source: 'github' } }),
  'entry-npm': second({ source: { source: 'npm', package: 'b' } }),
};

/** Each marketplace in a folder of its name, as `file`. */
export const marketplaceFiles = (marketplaces, file) =>
  Object.fromEntries(
    Object.entries(marketplaces).flatMap(([name, content]) => [
      [`${name}/${file}`, (typeof content === 'string' ? content : JSON.stringify(content)).replace('NAME', name)],
      ...['a', 'b'].map((plugin) => [`${name}/${plugin}/.claude-plugin/plugin.json`, { name: plugin }]),
    ]),
  );
