import type { Services } from '../services/services';
import { BreakMarks } from './marks';

/** Marks the edits that break a tool's contract as it is committed. */
export function activate(services: Services): void {
  const marks = new BreakMarks(services);
  services.command('toolcrib.diff', async () => (await import('./compare')).compareWithHead(services, marks));
}
