import type { Script } from '../model/script';
import { declaredVariables } from '../model/variables';

/** The variables that the script declares, out of those meant for any script. */
export function variablesFor(script: Script, env: Record<string, string> = {}): Record<string, string> {
  if (!script.environmentSchema) return {};
  const declared = declaredVariables(script).map(({ name }) => name);
  return Object.fromEntries(Object.entries(env).filter(([name]) => declared.includes(name)));
}
