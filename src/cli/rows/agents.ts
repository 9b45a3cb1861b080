import type { CommandRow } from './row';

export const AGENTS_COMMANDS: readonly CommandRow[] = [];
