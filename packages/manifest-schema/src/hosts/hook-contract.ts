// How a host runs a hook and reads its answer. Sample text spells the folders of a launch as `PLACES` does.
import type { JsonObject, Variable } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import type { Hook, Target } from '../model.ts';

/** The event of a command in the text of a skill or command. */
export const INLINE_SHELL = 'inline-shell';

/** How one host starts a hook, after its own substitutions. */
export interface HookStart {
  readonly command: Word;
  readonly args: readonly Word[];
  readonly env: Readonly<Record<string, Word>>;
  /** Default: the project. */
  readonly cwd?: Word;
  /** A folder that the host adds to PATH. */
  readonly programs?: Word;
  readonly variables?: readonly Variable[];
  /** Absent when the host's limit is not known. */
  readonly timeoutMs?: number;
  /** The host does not wait for it, and so takes no decision from it. */
  readonly background?: boolean;
}

export interface HookEvent {
  /** `guard`: its hooks may refuse a tool call. `stop`: they may keep the turn from ending. */
  readonly role?: 'guard' | 'stop';
  /** It is about a tool call, and with `result` has what the tool gave. The matcher is held against the tool's name. */
  readonly tool?: 'call' | 'result';
  /** Otherwise: the field that the matcher is held against, and its usual values. */
  readonly matches?: readonly [field: string, ...values: string[]];
  /** The field has no other values, so a hook whose matcher selects none of them never runs. */
  readonly onlyThose?: boolean;
  readonly fields?: JsonObject;
}

export interface ToolSample {
  readonly name: string;
  /** Other names by which a matcher selects it. */
  readonly aliases?: readonly string[];
  readonly does?: 'run' | 'write';
  readonly input: JsonObject;
  /** An input that a guard of this tool would be expected to stop. */
  readonly dangerous?: JsonObject;
  readonly response: unknown;
  /** Only the name is known, from a matcher. */
  readonly madeUp?: boolean;
}

export interface HookAnswer {
  /** Null when a signal ended it. */
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** What the host makes of an answer. Each text says what is wrong with it, in words for a finding. */
export interface HookReading {
  /** The host reports the hook as failed because of its exit code. */
  readonly errorExit?: boolean;
  /** The host reports the hook as failed because of its output. */
  readonly rejected?: string;
  /** The host passes over a part of the output without a word. */
  readonly ignored?: string;
  /** The answer is a refusal, whether or not the host takes it for one. */
  readonly refuses?: boolean;
  readonly blocks?: boolean;
  /** The user is not asked about the call. */
  readonly approves?: boolean;
  readonly rewritesInput?: boolean;
  /** What the model is given to read. */
  readonly context?: string;
}

export interface InstalledPlugin {
  readonly name: string;
  readonly version: string;
  readonly marketplace: string;
}

export interface HookContract {
  /** Where a plugin and its data lie below the home, and any record of that which the host keeps there. */
  install(plugin: InstalledPlugin): {
    readonly root: string;
    readonly data: string;
    readonly records?: Readonly<Record<string, JsonObject>>;
  };
  start(hook: Hook, target: Target): HookStart;
  /** A script needs no execute bit of its own. */
  readonly setsExecuteBit?: boolean;
  /** In the order in which a session meets them. */
  readonly events: Readonly<Record<string, HookEvent>>;
  /** The events were never compared with the host's own, so a hook that cannot read one may not be at fault. */
  readonly eventsUnconfirmed?: boolean;
  readonly tools: readonly ToolSample[];
  /** The fields of every event, beside `hook_event_name`. */
  readonly common: JsonObject;
  /** What the file at `common.transcript_path` holds, one entry a line. */
  transcript(): readonly JsonObject[];
  /** The variable that names a file in which the hooks of this event may set variables. */
  readonly envFile?: { readonly variable: string; readonly events: readonly string[] };
  read(event: string, answer: HookAnswer): HookReading;
}
