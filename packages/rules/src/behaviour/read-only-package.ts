import { lastWords } from '../process/last-words.ts';
import { listOf } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';
import { serverFailure } from './server-failure.ts';
import { folded, hasOwnRule, pathsOf, type Write, wasAskedFor } from './writes.ts';

/** `uv run` tries to lock the environment that it starts, and does without. */
const UV_LOCK = /\/\.venv\/\.[^/]+$/;

export const readOnlyPackage = defineBehaviourRule({
  id: 'behaviour/read-only-package',
  severity: 'error',
  needs: ['processes'],
  summary: 'A server or hook writes into its own package, or another folder that is read-only',
  why: 'Where the package is read-only the write fails, and where it is not, an update throws the data away. It is an error when the server dies of it, and otherwise a warning.',
  fix: "Write under the user's home or the host's data folder. If a variable moves the file, set it with --env.",
  *check(facts, { name }) {
    // A container engine lets an image write to its own files, and only our sandbox does not.
    if (facts.circumstances?.image) return;
    const { probe, behaviour, permissions } = facts;
    const { diagnosis, process } = serverFailure(facts) ?? {};
    if (diagnosis?.cause === 'read-only' && process) {
      const message = `the server died writing ${diagnosis.path ?? 'a file'}, because the package is read-only`;
      yield { message, detail: lastWords(process.stderr) };
      return;
    }
    // Many packages make their own programs executable in case they are not, and lose nothing when that fails.
    const refused = (behaviour?.writes ?? [])
      .filter(({ path }) => !UV_LOCK.test(path))
      .filter(
        (write) => write.outcome === 'refused' && write.action !== 'chmod' && !hasOwnRule(write) && !wasAskedFor(write),
      );
    // Without a tracer, a tool's own error is the only sign.
    const told = (probe?.calls ?? []).flatMap(
      ({ text, reason }) => /EROFS[^'\n]*'([^'\n]+)'/.exec(`${text}\n${reason}`)?.[1] ?? [],
    );
    const toldWrites = told.map((path): Write => ({ path, outcome: 'refused', phase: '' }));
    const paths = pathsOf([
      ...refused,
      ...folded(
        facts,
        toldWrites.filter((write) => !wasAskedFor(write)),
      ),
    ]);
    const deletions = refused.filter(({ action }) => action === 'delete').length;
    const verb = deletions === 0 ? 'write' : deletions === refused.length ? 'delete' : 'write or delete';
    if (paths.length > 0 && !(permissions && refused.length > 0)) {
      yield {
        severity: 'warning',
        message: `${name} tried to ${verb} ${listOf(paths)}, which ${paths.length > 1 ? 'are' : 'is'} read-only`,
      };
    }
  },
});
