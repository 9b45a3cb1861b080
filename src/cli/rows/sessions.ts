import type { CommandRow } from './row';

export const SESSIONS_COMMANDS: readonly CommandRow[] = [];
