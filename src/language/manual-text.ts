import { fieldsOf, listOf } from '../base/json';
import type { Script } from '../model/script';
import { declaredVariables } from '../model/variables';

function cell(text: unknown): string {
  return String(text ?? '')
    .replace(/\s+/g, ' ')
    .replace(/[|<\\]/g, '\\$&');
}

function table(title: string, head: string[], rows: unknown[][]): string[] {
  if (rows.length === 0) return [];
  const lines = [head, head.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`);
  return [`## ${title}`, lines.join('\n')];
}

/** A first manual, from what the script declares. */
export function manualText(script: Script): string {
  const { properties, required } = script.inputSchema ?? {};
  const parameters = Object.entries(fieldsOf(properties)).map(([name, schema]) => {
    const { type, enum: choices, default: fallback, description } = fieldsOf(schema);
    const kinds = Array.isArray(choices)
      ? choices.map((choice) => JSON.stringify(choice))
      : [type ?? 'any'].flat();
    const need = listOf(required).includes(name) ? 'required' : 'optional';
    return [`\`${name}\``, kinds.join(' or '), JSON.stringify(fallback) ?? need, description];
  });
  const variables = declaredVariables(script).map(({ name, required, description }) => [
    `\`${name}\``,
    required ? 'yes' : 'no',
    description,
  ]);
  const blocks = [
    `# ${cell(script.name)}`,
    script.description,
    ...table('Parameters', ['parameter', 'type', 'default', 'meaning'], parameters),
    ...table('Environment', ['variable', 'required', 'meaning'], variables),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
