import os from 'node:os';
import { certificateVariables } from './certificates';
import type { SandboxSpec } from './spec';

const INHERITED = /^(NODE_ENV|PATH|LANG|LANGUAGE|LC_[A-Z]+|TZ)$/;
// Without these, Node cannot start, or find a program, on Windows.
const INHERITED_ON_WINDOWS = /^(Path|PATHEXT|SystemRoot|SystemDrive|ComSpec|USERPROFILE|windir)$/i;
// Where Windows programs look for their settings, and for each other.
const FOR_WINDOWS_PROGRAMS = /^((LOCAL)?APPDATA|ProgramData|(Common)?Program(Files(\(x86\))?|W6432))$/i;

/** The whole environment of a confined program. A script's own variables go over the channel instead. */
export function environmentFor({ policy, tmp }: SandboxSpec): Record<string, string> {
  const windows = process.platform === 'win32';
  const inherited = Object.entries(process.env).filter(
    ([name]) =>
      INHERITED.test(name) ||
      (windows && (INHERITED_ON_WINDOWS.test(name) || (policy.run && FOR_WINDOWS_PROGRAMS.test(name)))),
  );
  return {
    NODE_ENV: 'production',
    ...(Object.fromEntries(inherited) as Record<string, string>),
    HOME: os.homedir(),
    ...(windows ? { TEMP: tmp, TMP: tmp } : { TMPDIR: tmp }),
    ...(policy.net?.length ? certificateVariables() : {}),
    ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1' }),
  };
}
