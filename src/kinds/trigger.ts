import { CronPattern } from 'croner';
import { messageOf } from '../base/errors';
import type { Kind, SectionProblem } from './kind';

function templateText(name: string, funcName: string): string {
  return `export const meta = {
  type: 'trigger',
  funcName: '${funcName}',
  trigger: {
    name: '${name}',
    // Or files: 'inbox/*.csv', which gives { file, change }.
    cron: '0 9 * * 1-5',
  },
};

// It fires under \`toolcrib watch\`, or once it is switched on in the editor. callTool(name, params) runs a tool.
export async function ${funcName}({ at }: Toolcrib.TriggerEvent) {
  return \`Fired at \${at}\`;
}
`;
}

function sectionProblem(section: Record<string, unknown>): SectionProblem | undefined {
  const { cron, files } = section;
  if ('cron' in section && 'files' in section && !cron === !files) {
    const message = `A trigger needs one of cron and files${cron ? ', not both' : ''}.`;
    return { field: 'files', message, hint: "Write cron: '0 9 * * *' or files: 'inbox/*.csv'." };
  }
  if (typeof files === 'string' && /^([\\/~!]|[a-z]:)|(^|[\\/{,])\.\.([\\/},]|$)/i.test(files)) {
    const message = 'files must be a glob inside the workspace.';
    return { field: 'files', message, hint: "Write it from the workspace's folder, as in 'inbox/*.csv'." };
  }
  try {
    if (typeof cron === 'string') new CronPattern(cron);
    return undefined;
  } catch (error) {
    const message = `cron is no schedule: ${messageOf(error).replace(/^CronPattern: /, '')}`;
    return {
      field: 'cron',
      message,
      hint: "Give minute, hour, day, month and weekday, as in '0 9 * * 1-5'.",
    };
  }
}

export const trigger: Kind = {
  name: 'trigger',
  noun: 'a trigger',
  types: ['trigger'],
  doc: 'Runs on a schedule with `{ at }`, or when files change with `{ file, change }`. It has `callTool`.',
  fields: {
    name: { type: 'string', property: 'name', doc: 'The name that its runs have in the call log.' },
    description: { type: 'string', property: 'description', doc: 'What it does when it fires.' },
    cron: {
      type: 'string',
      property: 'cron',
      strict: true,
      doc: 'A schedule in local time, such as `0 9 * * 1-5`.',
    },
    files: {
      type: 'string',
      property: 'files',
      strict: true,
      doc: 'A glob in the workspace, such as `inbox/*.csv`.',
    },
  },
  sectionProblem,
  grantable: true,
  input: 'fixed',
  inputSchema: {
    type: 'object',
    properties: {
      at: { type: 'string', description: 'For a schedule: the time, in ISO 8601. By default, now.' },
      file: { type: 'string', description: "For files: the path from the workspace's folder." },
      change: { enum: ['add', 'change', 'delete'] },
    },
  },
  synchronous: false,
  globals: ['callTool'],
  forAgents: false,
  sqlFunction: false,
  runsOn: 'watch',
  parameters: 'event',
  parameterTypes: ['Toolcrib.TriggerEvent', 'Toolcrib.TriggerContext'],
  template: {
    id: 'trigger',
    label: { en: 'Trigger', zh: '触发器' },
    detail: { en: 'Runs on a schedule, or when files change', zh: '按计划或在文件变化时运行' },
    text: templateText,
    tryIt: (name) => `toolcrib run ${name}`,
  },
  editor: { title: { en: 'Triggers', zh: '触发器' }, icon: 'watch' },
};
