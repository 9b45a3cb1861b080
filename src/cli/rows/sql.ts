import type { CommandRow } from './row';

export const SQL_COMMANDS: readonly CommandRow[] = [];
