import type { Invocation } from '../invocation';
import { columns } from '../columns';

const MEANING = {
  os: 'The operating system confines every script, and every program that it starts.',
  process: 'Only Node confines scripts here. That stops accidents, not a determined script.',
};

export async function execute(invocation: Invocation): Promise<void> {
  const report = await (await invocation.workspace()).doctor();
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
}
