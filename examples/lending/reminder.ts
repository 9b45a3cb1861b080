export const meta = {
  type: 'tool',
  funcName: 'reminder',
  tool: {
    name: 'reminder',
    description: 'Words a reminder to bring back a borrowed tool',
    inputJSONSchema: {
      type: 'object',
      properties: {
        tool: { type: 'string', description: 'What was borrowed.' },
        due: { type: 'string', format: 'date', description: 'When it is due, such as 2025-06-28.' },
      },
      required: ['tool', 'due'],
    },
  },
};

export function reminder({ tool, due }: { tool: string; due: string }): string {
  const day = new Date(due).toLocaleDateString('en-GB', { day: 'numeric', month: 'long', timeZone: 'UTC' });
  return `Please bring the ${tool.toLowerCase()} back by ${day}.`;
}
