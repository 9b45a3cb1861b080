import type { CommandRow } from './row';

export const LANGUAGE_COMMANDS: readonly CommandRow[] = [];
