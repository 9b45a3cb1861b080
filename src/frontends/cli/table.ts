import { AGENTS_COMMANDS } from './rows/agents';
import { LANGUAGE_COMMANDS } from './rows/language';
import { SESSIONS_COMMANDS } from './rows/sessions';
import { SQL_COMMANDS } from './rows/sql';
import type { CommandRow } from './rows/row';
import { SCRIPT_COMMANDS } from './rows/scripts';

export const COMMANDS: readonly CommandRow[] = [
  ...SCRIPT_COMMANDS,
  ...LANGUAGE_COMMANDS,
  ...SQL_COMMANDS,
  ...AGENTS_COMMANDS,
  ...SESSIONS_COMMANDS,
];
