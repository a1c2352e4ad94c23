// Many servers start without their key, and ask for it only when a tool is called.
import { isSecretName } from '@plugproof/core';
import { isTelemetry } from '@plugproof/core/internal';
import { plainLines, wantedVariables, wantsSetup } from '@plugproof/rules/internal';
import { applyGuess, extend } from './guess.ts';
import { setDocumentedKeys, setVariables, usualRecipe } from './moves.ts';
import type { Tried } from './outcome.ts';
import { roomFor } from './room.ts';
import { type Subject, Try } from './try.ts';

const COMPLAINT_LENGTH = 600;

const toolsSent = ({ result }: Tried): boolean =>
  result.exits.some(({ behaviour }) =>
    behaviour.requests?.some((request) => request.phase.startsWith('tool:') && !isTelemetry(request)),
  );

/** One more probe, with made-up keys. Undefined unless the tools then get as far as a request, and nothing breaks. */
export async function tryWithKeys(tried: Tried, subject: Subject): Promise<Tried | undefined> {
  const { guess: base, result } = tried;
  if (result.observation.failure || tried.started.standIn === false || toolsSent(tried)) return undefined;
  const lines = result.observation.calls.flatMap(({ kind, text, reason }) =>
    kind === 'tool' ? plainLines((text ?? reason ?? '').slice(0, COMPLAINT_LENGTH)) : [],
  );
  if (!lines.some(wantsSetup) && wantedVariables(lines).length === 0) return undefined;
  const step = { base, lines, room: roomFor(subject) };
  const keyed = [usualRecipe, setVariables, setDocumentedKeys]
    .flatMap((move) => move(step))
    .find(({ env }) => Object.keys(env).some((name) => isSecretName(name) && !(name in base.env)));
  if (!keyed) return undefined;
  // It has started, so its arguments are right as they are.
  const guess = { ...extend(base, { env: keyed.env }), from: keyed.from, serves: base.serves };
  const started = applyGuess(subject.runnable, guess);
  const again = started && (await new Try(guess, started, subject).ended);
  return again && !again.result.observation.failure && toolsSent(again) ? again : undefined;
}
