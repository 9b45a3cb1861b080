import { DEFAULT_KIND } from '../../kinds';
import type { ScriptTemplate } from '../format';

function toolText(name: string): string {
  return `module.exports = {
  getMetadata() {
    return {
      id: '${name}',
      description: 'Greets someone by name.',
      version: '1.0.0',
      manual: '@manual://${name}',
    };
  },

  // Packages that you list here are installed for you. Load one with \`await loadModule(name)\`.
  getDependencies() {
    return {};
  },

  getSchema() {
    return {
      parameters: {
        type: 'object',
        properties: {
          name: { type: 'string', default: 'world', description: 'Whom to greet.' },
        },
      },
    };
  },

  async execute(params) {
    this.api.logger.debug(\`Greeting \${params.name}\`);
    return { success: true, data: { greeting: \`Hello, \${params.name}!\` } };
  },
};
`;
}

export const template: ScriptTemplate = {
  id: 'tool',
  kind: DEFAULT_KIND,
  label: { en: 'PromptX tool', zh: 'PromptX 工具' },
  detail: {
    en: 'JavaScript that an agent can call, with a manual',
    zh: '可供智能体调用的 JavaScript，附带手册',
  },
  file: (name) => `.promptx/resource/tool/${name}/${name}.tool.js`,
  text: toolText,
  hasManual: true,
  tryIt: (name) => `toolcrib run ${name}`,
};
