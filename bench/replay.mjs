// A loopback registry that serves what npm has in one cache folder: `node replay.mjs CACHE` prints its address.
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

const cache = join(process.argv[2], '_cacache');
const entries = readdirSync(join(cache, 'index-v5'), { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .flatMap(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8').trim().split('\n'))
  .map((line) => JSON.parse(line.split('\t')[1]))
  .filter(({ integrity, metadata }) => integrity && metadata?.url);

function contentOf(integrity) {
  const [algorithm, digest] = integrity.split('-');
  const hex = Buffer.from(digest, 'base64').toString('hex');
  return readFileSync(join(cache, 'content-v2', algorithm, hex.slice(0, 2), hex.slice(2, 4), hex.slice(4)));
}

const answers = new Map();
const server = createServer(({ url, headers }, response) => {
  const answer = answers.get(decodeURIComponent(url));
  if (!answer) return response.writeHead(404).end('{}');
  const unchanged = headers['if-none-match'] === answer.headers.etag;
  response.writeHead(unchanged ? 304 : 200, answer.headers).end(unchanged ? undefined : answer.body);
});

server.listen(0, '127.0.0.1', () => {
  const address = `http://127.0.0.1:${server.address().port}`;
  for (const { integrity, metadata } of entries) {
    const { pathname } = new URL(metadata.url);
    const etag = `"${integrity}"`;
    const body = contentOf(integrity);
    if (pathname.endsWith('.tgz')) {
      answers.set(decodeURIComponent(pathname), { body, headers: { etag, 'cache-control': 'max-age=31536000' } });
      continue;
    }
    const document = JSON.parse(body);
    for (const { dist } of Object.values(document.versions)) dist.tarball = address + new URL(dist.tarball).pathname;
    // With an age of 0, npm asks about every document on every run.
    const headers = { etag, 'cache-control': 'max-age=0', 'content-type': 'application/json' };
    answers.set(`/${document.name}`, { body: Buffer.from(JSON.stringify(document)), headers });
  }
  console.log(address);
});
