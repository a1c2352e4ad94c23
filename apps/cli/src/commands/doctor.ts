import { type DoctorReport, doctor, toJson } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import { LAUNCH_OPTIONS, PLAIN_FORMAT } from '../options.ts';

export default defineCommand({
  usage: 'doctor [OPTIONS]',
  positionals: [0, 0],
  options: { image: LAUNCH_OPTIONS.image, ...PLAIN_FORMAT },
  examples: ['plugproof doctor', 'plugproof doctor --format json'],
  async run({ flags }, terminal) {
    const report = await doctor({ ...terminal.common, image: flags.image });
    if (flags.format === 'json') terminal.out(toJson(report));
    else terminal.print(describe(report));
    return report.auto ? 0 : 4;
  },
});

function describe({ version, node, platform, surroundings, backends, auto }: DoctorReport): string[] {
  return [
    `plugproof ${version}, Node ${node}, ${platform}`,
    `Runs inside: ${surroundings.found.map(({ runtime, evidence }) => `${runtime} (${evidence})`).join(', ') || 'no container or sandbox that can be detected'}`,
    '',
    ...backends.flatMap((trial) => {
      const [first, ...rest] = describeTrial(trial);
      return [`${trial.backend.padEnd(12)}${first}`, ...rest.map((line) => `${' '.repeat(12)}${line}`)];
    }),
    '',
    conclusion(backends.find(({ backend }) => backend === auto)),
  ];
}

function conclusion(chosen: DoctorReport['backends'][number] | undefined): string {
  if (!chosen?.works)
    return 'No sandbox works here, so gate will start nothing. Mend or install one of the above; inside a boundary of your own, use --sandbox custom.';
  const untraced = ['bubblewrap', 'unshare'].includes(chosen.backend) && chosen.observes.programs !== 'observed';
  return `--sandbox auto takes ${chosen.backend}.${untraced ? ' With a working strace it would observe more.' : ''}`;
}

function describeTrial(trial: DoctorReport['backends'][number]): string[] {
  if (!trial.works) return [`does not work: ${trial.reason}`, ...(trial.remedy?.split('\n') ?? [])];
  const channels = Object.entries(trial.observes).map(([name, coverage]) =>
    coverage === 'observed' ? name : `${name} (${coverage.replace('-', ' ')})`,
  );
  const limits = Object.entries(trial.limits).map(
    ([name, { enforcement }]) => `${name.replace('Bytes', '')} ${enforcement}`,
  );
  return [
    'works',
    `observes: ${channels.join(', ')}`,
    `limits: ${limits.join(', ')}`,
    `--allow-host: ${trial.egress ? 'yes' : 'no'}`,
  ];
}
