import { Cron } from 'croner';
import cronstrue from 'cronstrue';

export const meta = {
  type: 'tool',
  funcName: 'explainCron',
  tool: {
    name: 'explain-cron',
    description: 'Say in words what a cron schedule means, and when it runs next',
    inputJSONSchema: {
      type: 'object',
      properties: {
        schedule: { type: 'string', description: 'A cron expression, such as 30 9 * * 1-5' },
        timeZone: { type: 'string', default: 'UTC', description: 'An IANA zone, such as Europe/Berlin' },
        after: { type: 'string', format: 'date-time', description: 'Where to start looking; now by default' },
        count: {
          type: 'integer',
          minimum: 1,
          maximum: 100,
          default: 5,
          description: 'How many runs to list',
        },
      },
      required: ['schedule'],
    },
    outputJSONSchema: {
      type: 'object',
      properties: { meaning: { type: 'string' }, next: { type: 'array', items: { type: 'string' } } },
      required: ['meaning', 'next'],
    },
  },
  dependencies: { croner: '^9.0.0', cronstrue: '^3.0.0' },
} as const;

interface Input {
  schedule: string;
  timeZone: string;
  after?: string;
  count: number;
}

export function explainCron({ schedule, timeZone, after, count }: Input) {
  const runs = new Cron(schedule, { timezone: timeZone }).nextRuns(
    count,
    after ? new Date(after) : new Date(),
  );
  return {
    meaning: cronstrue.toString(schedule, { use24HourTimeFormat: true }),
    next: runs.map((run) => run.toISOString()),
  };
}
