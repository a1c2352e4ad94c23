// A plan used to call only read-only tools by default. It now calls all where none can do harm, which its digests cover.
// The stored `gate --approve` runs are left as they are: the old digest still admits the old calls.

/** The plan's digest, and its server's. */
const DIGESTS = {
  'npm-bin': [
    '2f91a4553d1e3249c2d30300094eee330b1090285f77211dcdde3a2f3597f8a8',
    '521d57e3bf3f9b31996362bd15bbb835f931661f46ebd7a9598f56350c2dae8c',
  ],
  'claude-plugin': [
    'd31d5300660fa8d6baec1fb6d8c9766d388e1710a9d343aa845b9ebe45a430ac',
    '776199394c6072b94173f89c52ff5409053d2ac8e37063f755c3c5c734162fda',
  ],
  'codex-plugin': [
    'd0dc49eadb32c38d2dec8045b2ca20d5f3f42dc1eafd3102bf8730c9e2f482ef',
    '2329de8862dae34bb76f9d682e9ed3ad1f703c597161667e554e5974c4e2f4f4',
  ],
  'gemini-extension': [
    '4241305d2cd97f2ead401c0b4263b9863806d7f50926c8e8872d67ecd3a0f86f',
    '15c935e09f057001c229fb69602856d2eddb70c8691b3ff864642464001e294d',
  ],
  'mcpb-folder': [
    '6da443fad2e2c7beb2db16055bb040a6f6fa9875feec7883e4c80ce46e0762bd',
    '2230066e0e16c7ffa51ab37d3a2516c6d6c84e37d6871cac2e58e9ed2bf7b0e2',
  ],
  'server-json': [
    '363928699dc403b882256ba2059cbdd0a27c1a98526561a3f1b40ae22512a776',
    '8caea79ec91b7d73975d45cac767c0bcc25e76a0ef32be18f37819216e15e922',
  ],
  'client-config': [
    'e2e92d1583fb61e40aa35c4a415c0496d6f96ba2e7db662a3c850a3ae304c9bd',
    '126abcdaa982c5b32f728beb6436b0ede905a992081dfb1a10a81f557519043a',
  ],
  launcher: [
    'e55d70e352589514f13abf0f8f2c3a00675503e066f931e2f326f0b529068ab7',
    '389f20ec98902492eb777b648b1d21c02229d741f0d7a21a8a399d38a4e22982',
  ],
  'npm-release': [
    'a58ba65343b34f618b705bbabc0ebc9af492d92ee28c4207ac24688b269aef56',
    'cfa7393512c46b36d942cacc248852fc34c172a88e7c1f896568f1bdd75d9bb5',
  ],
};

export default function correct({ line, json }, fixture) {
  if (!line.startsWith('plan') || !(fixture in DIGESTS)) return;
  const [plan, server] = DIGESTS[fixture].map((hex) => `sha256:${hex}`);
  json.digest = plan;
  Object.assign(json.servers[0], { calls: 'all', digest: server });
}
