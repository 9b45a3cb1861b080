import { Activity } from '../sandbox/activity';
import type { Script } from '../script/script';
import { isSecretVariable } from '../script/variables';
import type { CaseParts } from './case';
import { mapText, pathText } from './value-paths';

/** Gives a copy without the secrets, and the paths at which there were some. */
export type Masker = (value: unknown) => { value: unknown; paths: string[] };

/** Knows the script's secrets, wherever they are kept, so that none reaches a case file or a report. */
export async function maskerFor(
  { runner, store }: CaseParts,
  script: Script,
  env: Record<string, string> = {},
): Promise<Masker> {
  const known = runner.programs.known(script);
  const given = [...Object.entries(store.variables.get(script.file)), ...Object.entries(env)];
  const activity = new Activity({});
  activity.hideSecrets([
    ...given.filter(([name]) => isSecretVariable(name, known)).map(([, value]) => value),
    ...Object.values((await runner.settings.secretsOf?.(script)) ?? {}),
  ]);
  return (original) => {
    const paths = new Set<string>();
    const value = mapText(original, (text, at) => {
      const masked = activity.mask(text);
      if (masked !== text) paths.add(pathText(at));
      return masked;
    });
    return { value, paths: [...paths] };
  };
}
