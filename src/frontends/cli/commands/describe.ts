import { fieldsOf, listOf } from '../../../base/json';
import type { ToolDescription } from '../../../model/description';
import { columns } from '../columns';
import { EXIT, type ExitCode, type Invocation } from '../invocation';
import { observerOf } from '../options';
import { errorLines } from '../outcome';
import type { Colors } from '../output';
import { oneLine, plain } from '../text';

function typeOf(schema: unknown): string {
  const { type, enum: choices, anyOf, oneOf } = fieldsOf(schema);
  const names = choices
    ? listOf(choices).map((choice) => JSON.stringify(choice))
    : type
      ? [type].flat()
      : listOf(anyOf ?? oneOf).map(typeOf);
  return [...new Set(names)].join(' | ') || 'any';
}

function toolText({ name, file, description, inputSchema }: ToolDescription, colors: Colors): string {
  const required = listOf(inputSchema.required);
  const parameters = Object.entries(fieldsOf(inputSchema.properties)).map(([key, schema]) => [
    required.includes(key) ? key : `${key}?`,
    typeOf(schema),
    String(fieldsOf(schema).description ?? ''),
  ]);
  const details = [...(description ? plain(description).trim().split('\n') : []), ...columns(parameters)];
  const heading = `${colors.bold(oneLine(name))}  ${colors.dim(oneLine(file))}`;
  return [heading, ...details.map((line) => `  ${line}`.trimEnd())].join('\n');
}

export async function execute(invocation: Invocation): Promise<ExitCode> {
  const { output } = invocation;
  const workspace = await invocation.workspace();
  const targets = invocation.args.map((target) => invocation.target(target));
  const description = await workspace.describeTools(targets, observerOf(invocation));
  const { tools, problems } = description;
  output.result(description, (colors) => {
    if (tools.length > 0) return tools.map((tool) => toolText(tool, colors)).join('\n\n');
    return problems.length > 0 ? undefined : `No tools in ${oneLine(workspace.root)}.`;
  });
  for (const { file, error } of output.json ? [] : problems) {
    const hint = `${output.colors.cyan('hint:')} ${plain(error.hint)}`;
    output.note(`${oneLine(file)}: ${[...errorLines(error, output.colors), hint].join('\n')}`);
  }
  return problems.length > 0 ? EXIT.failed : EXIT.ok;
}
