export function promptxTool(name: string): string {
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
