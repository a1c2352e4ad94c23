import type { Circumstances, ProcessFacts } from '../facts.ts';
import { defineRule } from '../rule.ts';
import { diagnose } from './diagnose.ts';
import { failedProcess, lastWords } from './last-words.ts';

export const endOf = ({ exit }: ProcessFacts): string =>
  exit.signal ? `was killed by ${exit.signal}` : `exited with code ${exit.code}`;

export const startFailed = defineRule({
  id: 'protocol/start-failed',
  severity: 'error',
  needs: ['server', 'probe', 'processes', 'circumstances'],
  summary: 'The server ends before it answers',
  why: 'Started as its users start it, from what ships and with nothing of your checkout or environment, it never completes a handshake.',
  fix: 'Mend what its error output says. If it needs a variable or an argument, pass it with --env NAME=VALUE or --arg VALUE.',
  *check(facts) {
    const process = failedProcess(facts);
    if (!process || diagnose(facts)?.cause !== 'start') return;
    const detail = lastWords(process.stderr);
    const silent = detail.length === 0 ? ', and wrote nothing to stderr' : '';
    const message = `the server ${endOf(process)} before it answered${silent}`;
    yield { at: facts.server.at, message, detail, fix: adviceFor(process, detail.join('\n'), facts.circumstances) };
  },
});

function adviceFor({ exit }: ProcessFacts, words: string, { viaBin, given }: Circumstances): string | undefined {
  const missing = /Cannot find (?:package|module) '([^']+)'|No module named '([^']+)'/.exec(words);
  const module = missing?.[1] ?? missing?.[2];
  if (module)
    return /^[./<]/.test(module)
      ? 'Ship that file: build before packing, and list it under "files".'
      : `Make ${module} a production dependency, or bundle it.`;
  if (/ENOENT[^\n]*<package>/.test(words))
    return 'Ship the file that it reads, or find it from the module and not from the working folder.';
  const wanting = words
    .split('\n')
    .filter((line) => /env|variable|required|missing|not set|unset|must|provide|need|KeyError|undefined/i.test(line));
  const names = wanting.flatMap((line) => line.match(/\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b/g) ?? []);
  const variable = names.find((name) => !/^(?:ERR|MODULE)_/.test(name) && !given.includes(name));
  if (variable)
    return `It seems to need ${variable}. Pass --env ${variable}=VALUE, or declare it as required in server.json.`;
  if (viaBin && exit.code === 0 && words === '') {
    return 'It was started through its bin link. If it runs only when import.meta.url matches process.argv[1], resolve argv[1] with realpathSync first.';
  }
  return undefined;
}
