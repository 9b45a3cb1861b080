import { isRecord } from '../base/json';
import type { Script } from './script';
import { isSecret } from './secrets';

export interface Variable {
  name: string;
  description?: string;
  required: boolean;
  secret: boolean;
  default?: string;
}

/** The variables in a script's `environment` schema. A required one may still have a default. */
export function declaredVariables({ environmentSchema }: Script): Variable[] {
  if (!environmentSchema) return [];
  const properties = isRecord(environmentSchema.properties) ? environmentSchema.properties : {};
  const listed: unknown[] = Array.isArray(environmentSchema.required) ? environmentSchema.required : [];
  const names = new Set([...Object.keys(properties), ...listed.filter((name) => typeof name === 'string')]);
  return [...names].map((name) => {
    const schema = isRecord(properties[name]) ? properties[name] : {};
    const { description, default: fallback } = schema;
    return {
      name,
      ...(typeof description === 'string' && { description }),
      required: listed.includes(name) || schema.required === true,
      secret: isSecret(name, schema, environmentSchema),
      ...(fallback != null && {
        default: typeof fallback === 'string' ? fallback : JSON.stringify(fallback),
      }),
    };
  });
}

export function isSecretVariable(name: string, script?: Script): boolean {
  const declared = script && declaredVariables(script).find((variable) => variable.name === name);
  return declared?.secret ?? isSecret(name);
}
