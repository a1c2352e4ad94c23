/** `check` said that every host loads a bare server. It starts nothing, and no file says that such a server works. */
export default function correct({ line, json }, fixture) {
  if (line !== 'check' || !['npm-bin', 'server-json'].includes(fixture)) return;
  for (const row of json.targets.flatMap(({ compatibility }) => compatibility))
    Object.assign(row, { status: 'not-checked', reasons: ['the server was not seen to work'] });
}
