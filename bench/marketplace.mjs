// A seeded marketplace with the make-up of a real one: mostly Markdown, then images, scripts and small manifests.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const WORDS =
  `the a to of and for with when use run call each this that from into before after never always user tool model request
response server project file folder page list create update delete search report query field value key token secret password install
download shell script curl example error result account team issue review deploy build test data table chart — “quoted” café →`.split(
    /\s+/,
  );

export function writeMarketplace(root, plugins) {
  let seed = 1;
  const random = (below) => {
    seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
    return (seed >>> 8) % below;
  };
  const word = (among = WORDS.length - 4) => WORDS[random(among)];
  const words = (count, among) => Array.from({ length: count }, () => word(among)).join(' ');
  const fill = (bytes, piece) => {
    let text = '';
    while (text.length < bytes) text += piece();
    return text;
  };
  const blocks = [
    () => `## ${words(3)}\n\n`,
    () => `${words(40, WORDS.length)}.\n\n`,
    () => `${words(25)}. See https://docs.example.com/${word()}/${word()} for \`${word()}_${word()}\`.\n\n`,
    () => `- ${words(9)}\n- ${words(12)}\n\n`,
    () => `\`\`\`sh\ncurl -H "Authorization: Bearer $API_TOKEN" https://api.example.com/v1/${word()}\n\`\`\`\n\n`,
  ];
  const markdown = (bytes) => fill(bytes, () => blocks[random(blocks.length)]());
  const code = (bytes) =>
    fill(
      bytes,
      () =>
        `export function ${word()}_${random(1e6)}(input) {\n  // ${words(8)}\n  return input.${word()} ?? '${words(3)}';\n}\n`,
    );
  const image = (bytes) =>
    Buffer.concat([
      Buffer.from('89504e470d0a1a0a0000000d', 'hex'),
      Uint8Array.from({ length: bytes }, () => random(256)),
    ]);
  const write = (path, content) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(
      join(root, path),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
  };

  const names = Array.from({ length: plugins }, (_, index) => `plugin-${index}`);
  for (const [index, name] of names.entries()) {
    const dir = `plugins/${name}`;
    const about = {
      name,
      version: '1.0.0',
      description: words(10),
      author: { name: 'Example' },
      license: 'MIT',
      skills: './skills/',
    };
    const looks = {
      displayName: name,
      shortDescription: words(6),
      logo: './assets/logo.png',
      composerIcon: './assets/icon.png',
    };
    write(`${dir}/.codex-plugin/plugin.json`, { ...about, interface: looks });
    write(`${dir}/.app.json`, { apps: { [name]: { id: `connector_${index}` } } });
    if (index % 4 === 0)
      write(`${dir}/.mcp.json`, { mcpServers: { [name]: { type: 'http', url: `https://mcp.example.com/${name}` } } });
    write(`${dir}/assets/logo.png`, image(85_000));
    write(`${dir}/assets/icon.png`, image(10_000));
    write(`${dir}/scripts/tools.mjs`, code(55_000));
    for (let skill = 0; skill < (index % 3 === 0 ? 4 : 3); skill++) {
      const folder = `${dir}/skills/skill-${skill}`;
      write(
        `${folder}/SKILL.md`,
        `---\nname: skill-${skill}\ndescription: Use for ${words(25)}.\n---\n\nRead [this](references/0.md).\n\n${markdown(8000)}`,
      );
      write(
        `${folder}/agents/openai.yaml`,
        `interface:\n  display_name: "${words(2)}"\n  short_description: "${words(7)}"\n`,
      );
      for (let page = 0; page < 5; page++) write(`${folder}/references/${page}.md`, markdown(9000));
    }
  }
  const entries = names.map((name) => ({
    name,
    source: { source: 'local', path: `./plugins/${name}` },
    category: 'Productivity',
  }));
  write('.agents/plugins/marketplace.json', { name: 'bench', plugins: entries });
}
