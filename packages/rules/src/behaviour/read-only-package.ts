import { diagnose } from '../process/diagnose.ts';
import { failedProcess, lastWords } from '../process/last-words.ts';
import { defineRule } from '../rule.ts';
import { distinctPaths, isStartupFile, listOf } from './activity.ts';

export const readOnlyPackage = defineRule({
  id: 'behaviour/read-only-package',
  severity: 'error',
  needs: ['server', 'probe', 'processes', 'circumstances'],
  summary: 'The server writes into its own package, or another folder that is read-only',
  why: 'Where the package is read-only the write fails, and where it is not, an update throws the data away. It is an error when the server dies of it, and otherwise a warning.',
  fix: "Write under the user's home or the host's data folder. If a variable moves the file, set it with --env.",
  *check(facts) {
    const { server, probe, behaviour, permissions } = facts;
    const diagnosis = diagnose(facts);
    const process = failedProcess(facts);
    if (diagnosis?.cause === 'read-only' && process) {
      const message = `the server died writing ${diagnosis.path ?? 'a file'}, because the package is read-only`;
      yield { at: server.at, message, detail: lastWords(process.stderr) };
      return;
    }
    const refused =
      behaviour?.writes.filter(({ outcome, path }) => outcome === 'refused' && !isStartupFile(path)) ?? [];
    // Without a tracer, a tool's own error is the only sign.
    const told = probe.calls.flatMap(
      ({ text, reason }) => /EROFS[^'\n]*'([^'\n]+)'/.exec(`${text}\n${reason}`)?.[1] ?? [],
    );
    const paths = distinctPaths([...refused.map(({ path }) => path), ...told]);
    if (paths.length > 0 && !(permissions && refused.length > 0)) {
      yield {
        at: server.at,
        severity: 'warning',
        message: `the server tried to write ${listOf(paths)}, which ${paths.length > 1 ? 'are' : 'is'} read-only`,
      };
    }
  },
});
