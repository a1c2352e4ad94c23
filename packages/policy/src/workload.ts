import type { Decision } from '@plugproof/core';
import type { LocalCode, Word } from '@plugproof/core/internal';
import { type Policy, planSandbox, planServer } from './build-plan.ts';
import { type Plan, type SandboxRequest, type ServerPlan, type ServerRequest, strictest } from './plan.ts';

/** Code that must be put in place before a workload starts. `target` is the `path` of a target of this run. */
export type Install =
  /** A clean install of the target's own package. */
  | {
      readonly kind: 'package';
      readonly ecosystem: string;
      readonly target: string;
      /** Published packages to install with it. */
      readonly beside?: readonly string[];
      /** The version of the interpreter that a launcher asks for. */
      readonly runtime?: string;
    }
  /** A clean install of published packages. */
  | {
      readonly kind: 'registry';
      readonly ecosystem: string;
      readonly specs: readonly string[];
      readonly runtime?: string;
      /** Files that name more to install. They are among those that `base` puts in place. */
      readonly local?: LocalCode<Word> & { readonly base: Install };
    }
  /** A copy of a plugin's files, or with `bundle`, of those that `mcpb pack` takes. */
  | { readonly kind: 'copy'; readonly target: string; readonly bundle: boolean; readonly installDependencies: boolean }
  /** The user's own files, shown where they are. */
  | { readonly kind: 'in-place'; readonly folder: string; readonly mounts: readonly string[] }
  /** Something that plugproof cannot install, so the workload is listed as not checked. */
  | { readonly kind: 'unsupported'; readonly reason: string };

/** What is executed. A launcher such as `npx` is not: its package is installed beforehand, and its bin is started. */
export interface WorkloadCommand {
  /** A program, or a bin of the last install. With no `bin`, it is the one that the launcher would choose. */
  readonly program: { readonly word: Word } | { readonly bin?: string };
  readonly args: readonly Word[];
  readonly cwd: Word;
  /** For an image: what the command line changes of its configuration. With no entrypoint, the image's own is used. */
  readonly container?: {
    /** No `docker run` starts it, so its arguments are additions and need not follow Docker's rules. */
    readonly isTarget?: true;
    readonly entrypoint?: Word;
    readonly env: Readonly<Record<string, Word>>;
    readonly user?: Word;
    readonly workdir?: Word;
    /** Where the mounts that are not granted would have been. */
    readonly withheld: readonly Word[];
    /** Other folders that must be writable. */
    readonly writable: readonly Word[];
  };
}

interface Runnable {
  /** Unique within a plan. */
  readonly id: string;
  /** Which `WorkloadKind` runs and judges it. */
  readonly kind: string;
  /** The first is what `<package>` stands for. A remote server has none. */
  readonly installs: readonly Install[];
  /** Absent for a remote server. */
  readonly command?: WorkloadCommand;
}

/** A workload before policy has decided on it. Each grant still says who asked for it. */
export interface WorkloadRequest extends ServerRequest<Word>, Runnable {}

/** One thing to run, as plain data. This very value is shown by `plan`, digested for approval, and launched. */
export interface Workload extends ServerPlan<Word>, Runnable {
  readonly sandbox: Plan['sandbox'];
  /** Its digest in plugproof 0.1, where that differs: with install scripts off, or with no code that is not npm's. */
  readonly scriptsOffDigest?: string;
}

export interface WorkloadPlan {
  /** Present once the plan is sealed. */
  readonly digest?: string;
  /** What plugproof 0.1 gave as `digest`. It covers the servers alone, without hooks or install scripts. */
  readonly serversDigest?: string;
  readonly decision: Decision;
  readonly sandbox: Plan['sandbox'];
  readonly workloads: readonly Workload[];
}

export function planWorkloads(
  requests: readonly WorkloadRequest[],
  asked: SandboxRequest,
  policy: Policy,
): WorkloadPlan {
  const sandbox = planSandbox(asked);
  const workloads = requests.map((request): Workload => {
    const { id, kind, installs, command } = request;
    return { id, kind, installs, command, sandbox, ...planServer(request, asked, policy) };
  });
  return { decision: strictest(workloads), sandbox, workloads };
}
