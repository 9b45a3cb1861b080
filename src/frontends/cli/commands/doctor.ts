import { EXIT, type ExitCode, type Invocation } from '../invocation';
import { columns } from '../columns';

const MEANING = {
  os: 'The operating system confines every script, and every program that it starts.',
  process: 'Only Node confines scripts here. That stops accidents, not a determined script.',
};

export async function execute(invocation: Invocation<{ walls?: boolean }>): Promise<ExitCode> {
  const report = await (await invocation.workspace()).doctor();
  if (invocation.options.walls) {
    const { checkWalls, wallsReport } = await import('../../../walls/check');
    const walls = await checkWalls(invocation.signal);
    invocation.output.result({ ...report, walls }, () => wallsReport(report, walls));
    return walls.every(({ ok }) => ok) ? EXIT.ok : EXIT.failed;
  }
  invocation.output.result(report, (colors) => {
    const { sandbox, mechanism, reason, hint, node, platform, home } = report;
    const facts = columns([
      ['sandbox', `${sandbox} (${mechanism})`],
      ['node', node],
      ['platform', platform],
      ['home', home],
    ]);
    const advice = [...(reason ? [reason] : []), ...(hint ? [`${colors.cyan('hint:')} ${hint}`] : [])];
    return [...facts, '', MEANING[sandbox], ...advice].join('\n');
  });
  return EXIT.ok;
}
