import { DEFAULT_KIND } from '../../kinds';
import type { ScriptTemplate } from '../format';

function toolText(name: string): string {
  return `import { z } from 'zod';

// The packages are installed for you. \`permissions\` and \`environment\` go here too.
export const toolcrib = {
  dependencies: { zod: '^4.0.0' },
};

const inputSchema = z.object({
  name: z.string().default('world').describe('Whom to greet.'),
});

export default {
  name: '${name}',
  description: 'Greets someone by name.',
  inputSchema,
  async execute({ name }: z.infer<typeof inputSchema>) {
    return { greeting: \`Hello, \${name}!\` };
  },
};
`;
}

export const template: ScriptTemplate = {
  id: 'zod-tool',
  kind: DEFAULT_KIND,
  label: { en: 'Zod tool', zh: 'Zod 工具' },
  detail: {
    en: 'TypeScript with a zod schema, in the shape that agent frameworks use',
    zh: '带有 zod 模式的 TypeScript，采用智能体框架通用的写法',
  },
  file: (name) => `tools/${name}.ts`,
  text: toolText,
  tryIt: (name) => `toolcrib run ${name}`,
};
