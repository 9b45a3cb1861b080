import { TOOLS } from '../sessions/setup';
import { toolWith } from '../support/sandbox';

/** The tools in the test cluster's image. The shared suite counts them, so one of its own gets a package. */
export const IMAGE_TOOLS = {
  ...TOOLS,
  'peek.tool.js': toolWith(
    `if (params.span) return (await importx('ms'))(params.span);
    return { cwd: process.cwd(), text: fs.readFileSync(params.file, 'utf8') };`,
    `getDependencies() { return { ms: '2.1.3' }; },`,
  ),
};
