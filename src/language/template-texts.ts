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

export function eidosTool(name: string, funcName: string): string {
  return `export const meta = {
  type: 'tool',
  funcName: '${funcName}',
  tool: {
    name: '${name}',
    description: 'Greets someone by name.',
    inputJSONSchema: {
      type: 'object',
      properties: {
        name: { type: 'string', default: 'world', description: 'Whom to greet.' },
      },
    },
    outputJSONSchema: { type: 'string' },
  },
};

export function ${funcName}({ name }: { name: string }): string {
  return \`Hello, \${name}!\`;
}
`;
}

export function action(name: string, funcName: string): string {
  return `export const meta = {
  type: 'action',
  funcName: '${funcName}',
  action: {
    name: '${name}',
    description: 'Trims the spaces around each text in a row.',
  },
};

export async function ${funcName}(row: Record<string, unknown>, context: { tableId: string; rowId: string }) {
  const changes: Record<string, string> = {};
  for (const [column, value] of Object.entries(row)) {
    if (typeof value === 'string' && value !== value.trim()) changes[column] = value.trim();
  }
  const trimmed = Object.keys(changes);
  if (trimmed.length > 0) await eidos.currentSpace.table(context.tableId).rows.update(context.rowId, changes);
  return { trimmed };
}
`;
}

export function udf(name: string, funcName: string): string {
  return `export const meta = {
  type: 'udf',
  funcName: '${funcName}',
  udf: {
    name: '${name}',
    deterministic: true,
  },
};

// SELECT ${name}('one two three') gives 3.
export function ${funcName}(text: string | null): number | null {
  return text === null ? null : (\`\${text}\`.match(/\\S+/g) ?? []).length;
}
`;
}
