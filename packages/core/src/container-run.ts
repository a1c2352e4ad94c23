import { readLauncher } from './launcher.ts';

/** One option of `docker run`, by its long name. `arg` is the index of the argument that holds its value. */
export interface RunOption {
  readonly name: string;
  readonly value: string;
  readonly arg: number;
}

export interface ContainerMount {
  /** A path on the machine. Absent for a volume that the engine keeps. */
  readonly source?: string;
  readonly target: string;
  readonly isTemporary: boolean;
  readonly arg: number;
}

/** A `docker run`, `podman run` or `nerdctl run` command. */
export interface ContainerRun {
  readonly image: string;
  readonly imageArg: number;
  readonly options: readonly RunOption[];
  readonly mounts: readonly ContainerMount[];
  /** What follows the image's name. */
  readonly args: readonly string[];
}

const SHORT_SWITCHES: Readonly<Record<string, string>> = {
  i: 'interactive',
  t: 'tty',
  d: 'detach',
  P: 'publish-all',
  q: 'quiet',
};
const SHORT_OPTIONS: Readonly<Record<string, string>> = {
  a: 'attach',
  e: 'env',
  p: 'publish',
  u: 'user',
  v: 'volume',
  w: 'workdir',
};

export function readContainerRun(command: string, args: readonly string[]): ContainerRun | undefined {
  const { ecosystem, packages: [image] = [], flags = [], starts } = readLauncher(command, args) ?? {};
  if (ecosystem !== 'oci' || !image || !starts) return undefined;
  const options = flags.flatMap(({ flag, value, arg }) => longOptions(flag, value).map((each) => ({ ...each, arg })));
  return { image: image.spec, imageArg: image.arg, options, mounts: options.flatMap(mountIn), args: starts.args };
}

/** The option that switches something on, if the last of that name does. */
export function switchedOn({ options }: ContainerRun, name: string): RunOption | undefined {
  const last = options.findLast((option) => option.name === name);
  return last && !/^(?:false|f|0)$/i.test(last.value) ? last : undefined;
}

/** `-it` is two switches, and `-ieKEY=1` is a switch and an option whose value is `KEY=1`. */
function longOptions(flag: string, value: string): { name: string; value: string }[] {
  if (flag.startsWith('--')) return [{ name: flag === '--net' ? 'network' : flag.slice(2), value }];
  const [, switches = '', letter, attached] = /^-([itdPq]*)(.)?(.*)$/s.exec(flag) ?? [];
  const options = [...switches].map((each, index) => ({
    name: SHORT_SWITCHES[each] ?? each,
    value: letter === undefined && index === switches.length - 1 ? value : '',
  }));
  if (letter === undefined) return options;
  return [...options, { name: SHORT_OPTIONS[letter] ?? letter, value: [attached, value].filter(Boolean).join('=') }];
}

function mountIn({ name, value, arg }: RunOption): ContainerMount[] {
  if (name === 'tmpfs') return [{ target: value.replace(/:.*/s, ''), isTemporary: true, arg }];
  if (name === 'volume') {
    // The colon of a Windows drive, or within a variable, separates nothing.
    const [first = '', second] = value.match(/(?:^[A-Za-z]:[\\/](?=.*:)|<env:[^>]*>|\$\{[^}]*\}|[^:])+/g) ?? [];
    const isPath = second !== undefined && !/^\w[\w.-]*$/.test(first);
    return [{ source: isPath ? first : undefined, target: second ?? first, isTemporary: second === undefined, arg }];
  }
  if (name !== 'mount') return [];
  const field = (keys: string) => new RegExp(`(?:^|,)"?(?:${keys})=([^,"]*)`, 'i').exec(value)?.[1];
  const [source, target = ''] = [field('source|src'), field('target|destination|dst|dest')];
  return [{ source: field('type') === 'bind' ? source : undefined, target, isTemporary: source === undefined, arg }];
}
