// What a tool's grants say about MCP's hints.
import type { Grants } from '../model/grants';
import type { ToolAnnotations } from '../model/script';

/** The declared annotations, and what the sandbox can vouch for where the author says nothing. */
export function annotationsWith(
  { write, net, run }: Grants,
  declared: ToolAnnotations = {},
): ToolAnnotations {
  const reachesOut = run || net.length > 0;
  // Clients run a read-only tool without asking, which the author of a destructive one does not want.
  const readOnlyHint = !reachesOut && write.length === 0 && !declared.destructiveHint;
  return { readOnlyHint, openWorldHint: reachesOut, ...declared };
}
