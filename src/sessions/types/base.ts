import { isRecord } from '../../base/json';
import { invalidParameter, text, type Arguments } from '../parameters';
import type { McpContent, McpResult } from '../results';
import type { GuestRequest, JobName } from '../sandbox-guest';
import type { BuiltInTool, SandboxType, ToolContext } from './sandbox-type';

const PYTHON_RESTARTED =
  'Python has ended, and its state was lost: earlier variables are gone. Files are kept.';
// A command that never ends may print without end, and its timeout must still fit in an agent's answer.
const UNFINISHED_LENGTH = 64 * 1024;

const item = (description: string, value: unknown): McpContent => ({
  type: 'text',
  text: String(value),
  description,
});

/** As AgentScope has it: `isError` means that something was written to standard error. */
function resultOf({ stdout, stderr }: { stdout: unknown; stderr: unknown }, more: McpContent[]): McpResult {
  const errors = stderr ? [item('stderr', stderr)] : [];
  return { content: [item('stdout', stdout), ...errors, ...more], isError: errors.length > 0 };
}

function imagesIn(images: unknown): McpContent[] {
  return (Array.isArray(images) ? images : [])
    .filter(isRecord)
    .map(({ data, mimeType }) => ({ type: 'image', data: String(data), mimeType: String(mimeType) }));
}

function endOf(stream: unknown): string {
  const printed = typeof stream === 'string' ? stream : '';
  if (printed.length <= UNFINISHED_LENGTH) return printed;
  const end = printed.slice(-UNFINISHED_LENGTH).replace(/^\p{Cs}/u, '');
  return `[${printed.length - end.length} earlier characters were dropped]\n${end}`;
}

async function unfinished(answer: Promise<unknown>): Promise<McpResult | undefined> {
  const printed = await answer;
  if (!isRecord(printed)) return undefined;
  const [stdout, stderr] = [endOf(printed.stdout), endOf(printed.stderr)];
  return stdout || stderr ? resultOf({ stdout, stderr }, []) : undefined;
}

function nonEmptyText(name: string, value: unknown): string {
  if (value === '') throw invalidParameter(name, 'must not be empty');
  if (String(value).includes('\0')) throw invalidParameter(name, 'must not hold a NUL character');
  return String(value);
}

/** Runs a command or a cell. If it is stopped, what it had printed becomes the partial result. */
function runJob<Name extends JobName>(name: Name, request: GuestRequest<Name>, context: ToolContext) {
  const { guest, signal, onLog, setPartialResult } = context;
  return guest.job(name, request, { signal, onLog }, (soFar) => setPartialResult(unfinished(soFar)));
}

export const GENERIC_TOOLS: readonly BuiltInTool[] = [
  {
    name: 'run_shell_command',
    description:
      'Runs a command in a new bash (sh where there is none) in /workspace, and gives its output and exit code. Files and background programs last.',
    parameters: { command: text('The command, as it would be typed.') },
    async call({ command }: Arguments, context: ToolContext): Promise<McpResult> {
      const printed = await runJob('runCommand', { command: nonEmptyText('command', command) }, context);
      return resultOf(printed, [item('returncode', printed.code)]);
    },
  },
  {
    name: 'run_ipython_cell',
    description:
      'Runs Python in /workspace, and gives what it printed, its last expression and its figures. Variables last from cell to cell.',
    parameters: {
      code: text(
        'The code. It may use await and magics such as %cd, and lines that start with ! run in a shell.',
      ),
    },
    async call({ code }: Arguments, context: ToolContext): Promise<McpResult> {
      const printed = await runJob('runCell', { code: nonEmptyText('code', code) }, context);
      const notices = printed.restarted ? [item('notice', PYTHON_RESTARTED)] : [];
      const result = resultOf(printed, [...imagesIn(printed.images), ...notices]);
      return printed.raised ? { ...result, raised: true } : result;
    },
  },
];

export const BASE: SandboxType = { name: 'base' };
