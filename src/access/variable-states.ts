import { SECRET_MASK } from '../sandbox/activity';
import type { Script } from '../model/script';
import { declaredVariables, isSecretVariable } from '../model/variables';

export interface VariableState {
  name: string;
  description?: string;
  required: boolean;
  secret: boolean;
  /** Masked where it is secret. */
  value?: string;
  source?: 'stored' | 'secret' | 'default';
}

type Values = Readonly<Record<string, string>>;

/** Each variable that a script declares or has been given, and where its value comes from. */
export function variableStates(script: Script, stored: Values, secrets: Values): VariableState[] {
  const declared = new Map(declaredVariables(script).map((variable) => [variable.name, variable]));
  const names = new Set([...declared.keys(), ...Object.keys(stored), ...Object.keys(secrets)]);
  return [...names].map((name) => {
    const { description, required = false, default: fallback } = declared.get(name) ?? {};
    const own = (values: Values) => (Object.hasOwn(values, name) ? values[name] : undefined);
    const sources = [
      ['secret', own(secrets)],
      ['stored', own(stored)],
      ['default', fallback],
    ] as const;
    const [source, value] = sources.find(([, candidate]) => candidate !== undefined) ?? [];
    const secret = source === 'secret' || isSecretVariable(name, script);
    return {
      name,
      ...(description && { description }),
      required,
      secret,
      ...(source && { value: secret ? SECRET_MASK : value, source }),
    };
  });
}
