import type { Report } from '@plugproof/core';
import { concludeReport, concludeUnrun, inspectEach, resolveTargets } from '@plugproof/engine/internal';
import { type CommonOptions, withContext } from './context.ts';
import type { CheckOptions } from './settings/options.ts';
import { resolveSettings } from './settings/settings.ts';

export const check = (options: CheckOptions & CommonOptions = {}): Promise<Report> =>
  withContext('check', options, async (context) => {
    const settings = await resolveSettings(options, context);
    await using resolved = await resolveTargets(settings.targets, context);
    const targets = await inspectEach(resolved, settings.judging, context, (inspected) =>
      concludeUnrun(inspected, 'check starts nothing; gate does', settings.judging),
    );
    return await concludeReport({ command: 'check', targets }, resolved, settings, context);
  });
