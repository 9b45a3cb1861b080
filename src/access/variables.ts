import { ToolcribError } from '../base/errors';
import { SECRET_MASK } from '../model/masker';
import type { Script } from '../model/script';
import { replaceSecrets } from '../model/secrets';
import { type Variable, declaredVariables, isSecretVariable } from '../model/variables';
import type { Variables } from '../store/formats';
import type { Store } from '../store/store';

export interface VariableState extends Omit<Variable, 'default'> {
  /** Masked where it is secret, or holds a URL's password. */
  value?: string;
  source?: 'stored' | 'secret' | 'default';
}

export type SecretSource = (script: Script) => Promise<Record<string, string>>;

export function checkVariable(name: string, value: unknown): void {
  if (!/^[^=\0\s]+$/.test(name)) {
    throw new ToolcribError('INVALID_PARAMS', `"${name}" is not a name for a variable.`, {
      hint: 'Use a name such as API_KEY, without spaces or "=".',
    });
  }
  if (typeof value !== 'string' || value.includes('\0')) {
    throw new ToolcribError('INVALID_PARAMS', `The value of ${name} must be text.`);
  }
}

/** Null or undefined removes a variable. */
export async function changeVariables(
  store: Store,
  file: string,
  changes: Record<string, unknown>,
): Promise<void> {
  for (const [name, value] of Object.entries(changes)) checkVariable(name, value ?? '');
  const isSet = (entry: [string, unknown]): entry is [string, string] => typeof entry[1] === 'string';
  await store.variables.update(file, (old) =>
    Object.fromEntries(Object.entries({ ...old, ...changes }).filter(isSet)),
  );
}

/** The variables that the script declares, out of those meant for any script. */
export function declaredAmong(script: Script, env: Variables = {}): Record<string, string> {
  const declared = declaredVariables(script).map(({ name }) => name);
  return Object.fromEntries(Object.entries(env).filter(([name]) => declared.includes(name)));
}

/** Each variable that a script declares or has been given, and where its value comes from. */
export function variableStates(script: Script, stored: Variables, secrets: Variables): VariableState[] {
  const declared = new Map(declaredVariables(script).map((variable) => [variable.name, variable]));
  const names = new Set([...declared.keys(), ...Object.keys(stored), ...Object.keys(secrets)]);
  return [...names].map((name) => {
    const { description, required = false, default: fallback } = declared.get(name) ?? {};
    const own = (values: Variables) => (Object.hasOwn(values, name) ? values[name] : undefined);
    const sources = [
      ['secret', own(secrets)],
      ['stored', own(stored)],
      ['default', fallback],
    ] as const;
    const [source, value] = sources.find(([, candidate]) => candidate !== undefined) ?? [];
    const secret = source === 'secret' || isSecretVariable(name, script);
    const shown = secret
      ? { [name]: SECRET_MASK }
      : replaceSecrets({ [name]: value }, script.environmentSchema, () => SECRET_MASK);
    return {
      name,
      ...(description && { description }),
      required,
      secret,
      ...(source && { value: (shown as Variables)[name], source }),
    };
  });
}
