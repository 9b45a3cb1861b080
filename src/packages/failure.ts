import { stripVTControlCharacters } from 'node:util';
import { installFailed, type ToolcribError } from '../base/errors';
import type { BlockedRegistry } from './blocked-registries';
import type { PnpmEnd } from './pnpm';
import { withoutCredentials, type InstallReport } from './report';

const TRY_AGAIN = 'Try again later. If it goes on, check the registry in your npm settings.';
const CHECK_NETWORK = 'Check your network, your proxy and the registry in your npm settings, and try again.';

/** The first row whose pattern fits pnpm's code and message gives the cause and the next step. */
const CAUSES: [pattern: RegExp, cause: string, hint: string][] = [
  [/ENOSPC|EDQUOT/, 'the disk is full', 'Free some space, or set TOOLCRIB_HOME to another folder.'],
  [/EROFS/, 'the file system is read-only', 'Make it writable, or set TOOLCRIB_HOME to another folder.'],
  [
    /FETCH_404/,
    'the registry does not have it',
    'Check its spelling. A private package needs its registry and a token in .npmrc.',
  ],
  [
    /FETCH_40[13]/,
    'the registry refused access',
    'Log in with `npm login`, or put a valid token for that registry in ~/.npmrc.',
  ],
  [/FETCH_\d|responded with \d{3}/, 'the registry failed', TRY_AGAIN],
  [/BROKEN_METADATA|invalid json/i, "the answer was not a registry's", CHECK_NETWORK],
  [/NO_MATCHING_VERSION|NO_VERSIONS/, 'no version fits', 'Declare a range or a tag that the package has.'],
  [
    /EXOTIC_SUBDEP/,
    'it depends on something that is not in a registry',
    'Only registry packages are installed. Choose another version or another package.',
  ],
  [/TARBALL|aborted|premature close/i, 'the download was cut short or damaged', TRY_AGAIN],
  [
    /CERT|certificate/,
    "the registry's certificate is not trusted",
    "Set `cafile` in ~/.npmrc to your organisation's certificate.",
  ],
  [
    /ECONN|ENOTFOUND|EAI_AGAIN|TIMEDOUT|UNREACH|timeout|hang up/,
    'the registry cannot be reached',
    CHECK_NETWORK,
  ],
];

function listOf(names: string[]): string {
  return names.slice(0, 5).join(', ') + (names.length > 5 ? ` and ${names.length - 5} more` : '');
}

function subjectOf(report: InstallReport): string {
  const { package: wanted, pkgsStack = [] } = report.error ?? {};
  if (!wanted?.name) return listOf(report.unfinished());
  const label = wanted.bareSpecifier ? `${wanted.name}@${wanted.bareSpecifier}` : wanted.name;
  const parents = pkgsStack.map(({ name, version }) => `${name}@${version}`);
  return parents.length > 0 ? `${label} (needed by ${parents.join(' > ')})` : label;
}

/** The line that says what went wrong, without the stack or the source around it. */
function errorLineOf(text: string): string {
  const lines = stripVTControlCharacters(text).trim().split('\n');
  return (lines.find((line) => /^\s*\w*error\b/i.test(line)) ?? lines[0] ?? '').trim().slice(0, 300);
}

/** @param warnings about settings that were ignored, which are often the real cause */
export function installFailure(
  report: InstallReport,
  end: PnpmEnd,
  warnings: string[],
  blocked: BlockedRegistry[],
): ToolcribError {
  const fail = (cause: string, hint: string, notes = warnings) =>
    installFailed(
      withoutCredentials(`Cannot install ${subjectOf(report)}: ${cause}.`),
      withoutCredentials([hint, ...notes].join(' ')),
    );
  if (end.silentMs) return fail(`the registry sent nothing for ${end.silentMs / 1000} s`, CHECK_NETWORK);

  const { error } = report;
  const output = error?.err?.message ?? error?.message ?? end.output;
  const needed = blocked.find(({ address }) => output.includes(address));
  if (needed) return fail(needed.cause, needed.hint, []);
  const errorLine = errorLineOf(output).replace(/\.$/, '');
  const known = CAUSES.find(([pattern]) => pattern.test(`${error?.err?.code ?? error?.code} ${errorLine}`));
  if (!known) return fail(errorLine, 'Check the name and range of the package, and your npm settings.');
  const latest = error?.packageMeta?.['dist-tags']?.latest;
  return fail(`${known[1]} (${errorLine})`, latest ? `${known[2]} The latest is ${latest}.` : known[2]);
}
