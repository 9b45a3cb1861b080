import { clip, columns } from '../columns';
import type { Invocation } from '../invocation';
import { oneLine } from '../text';

export async function execute(invocation: Invocation): Promise<void> {
  const { output } = invocation;
  const workspace = await invocation.workspace();
  const scripts = await workspace.list();
  output.result({ scripts }, (colors) => {
    if (scripts.length === 0) {
      return `No scripts in ${oneLine(workspace.root)}. A script is a file that exports a tool or an Eidos \`meta\`, or a *.tool.js file. \`toolcrib new zod-tool NAME\` writes one.`;
    }
    const rows = scripts.map(({ name, kind, file, description }) => [name, kind, file, description]);
    const lines = columns([['NAME', 'KIND', 'FILE', 'DESCRIPTION'], ...rows]).map((line) =>
      clip(line, output.width),
    );
    return [colors.dim(lines[0]), ...lines.slice(1)].join('\n');
  });
}
