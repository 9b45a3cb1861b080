import type { StoredGrants } from '../../model/grants';
import type { Output } from './output';
import { columns } from './columns';
import { oneLine } from './text';

export function grantRows(grants: Partial<StoredGrants>): string[][] {
  const { run, timeoutMs, memoryMiB } = grants;
  return [
    ...(['read', 'write', 'net', 'build'] as const).flatMap((kind) =>
      (grants[kind] ?? []).map((what) => [kind, what]),
    ),
    ...(run ? [['run', 'any program']] : []),
    ...(timeoutMs ? [['timeout', `${timeoutMs / 1000} s`]] : []),
    ...(memoryMiB ? [['memory', `${memoryMiB} MiB`]] : []),
  ];
}

export function printGrants(output: Output, target: string, grants: StoredGrants): void {
  output.result(grants, () => {
    const rows = grantRows(grants);
    if (rows.length === 0) return `${oneLine(target)} has no grants.`;
    return [`${oneLine(target)} has:`, ...columns(rows).map((line) => `  ${line}`)].join('\n');
  });
}
