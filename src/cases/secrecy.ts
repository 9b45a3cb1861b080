import { Activity, SECRET_MASK } from '../sandbox/activity';
import type { Script } from '../model/script';
import { isSecretVariable } from '../model/variables';
import type { Mask } from '../store/history';
import type { CaseParts } from './case';
import { secretsIn } from './secret-parameters';
import { mapText, pathText } from './value-paths';

/** Gives a copy without the secrets, and the paths at which there were some. */
export type Masker = (value: unknown) => { value: unknown; paths: string[] };

/** The values of the script's secret variables, wherever they are kept. */
async function secretValuesOf(
  parts: CaseParts,
  script: Script,
  env: Record<string, string> = {},
): Promise<string[]> {
  const given = [...Object.entries(parts.store.variables.get(script.file)), ...Object.entries(env)];
  return [
    ...given.filter(([name]) => isSecretVariable(name, script)).map(([, value]) => value),
    ...Object.values(await parts.secretsOf(script)),
  ];
}

function hiding(secrets: string[]): Mask {
  const activity = new Activity({});
  activity.hideSecrets(secrets);
  return (text) => activity.mask(text);
}

/** For a run that goes into the history. It hides the secret parameters too. */
export async function historyMaskFor(parts: CaseParts, script: Script, params: unknown): Promise<Mask> {
  const secrets = [...(await secretValuesOf(parts, script)), ...secretsIn(params, script.inputSchema)];
  const mask = hiding(secrets);
  // A secret too short to look for inside a text is still masked where it stands alone.
  return (text) => (secrets.includes(text) ? SECRET_MASK : mask(text));
}

/** Knows the script's secrets, so that none reaches a case file or a report. */
export async function maskerFor(
  parts: CaseParts,
  script: Script,
  env?: Record<string, string>,
): Promise<Masker> {
  const mask = hiding(await secretValuesOf(parts, parts.known(script), env));
  return (original) => {
    const paths = new Set<string>();
    const value = mapText(original, (text, at) => {
      const masked = mask(text);
      if (masked !== text) paths.add(pathText(at));
      return masked;
    });
    return { value, paths: [...paths] };
  };
}
