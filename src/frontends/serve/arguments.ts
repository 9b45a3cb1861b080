import { isRecord } from '../../base/json';
import { Refusal, shown } from './request';

/** The named arguments of one request. Python sends null for one that is unset. */
export class Arguments {
  constructor(private readonly given: Record<string, unknown>) {}

  has(name: string): boolean {
    return this.given[name] != null;
  }

  only(names: readonly string[]): void {
    const unknown = Object.keys(this.given).find((name) => !names.includes(name));
    if (unknown === undefined) return;
    throw new Refusal(`There is no argument ${shown(unknown)}. It takes ${names.join(', ') || 'none'}.`);
  }

  any(name: string): unknown {
    return this.given[name] ?? undefined;
  }

  text(name: string, otherwise?: string): string {
    return this.checked(name, otherwise, 'text', (value) => typeof value === 'string');
  }

  flag(name: string): boolean {
    return this.checked(name, false, 'true or false', (value) => typeof value === 'boolean');
  }

  object(name: string, otherwise?: Record<string, unknown>): Record<string, unknown> {
    return this.checked(name, otherwise, 'an object', isRecord);
  }

  private checked<T>(
    name: string,
    otherwise: T | undefined,
    kind: string,
    fits: (value: unknown) => value is T,
  ): T {
    const value = this.any(name) ?? otherwise;
    if (fits(value)) return value;
    throw new Refusal(`The argument ${name} ${value === undefined ? 'is missing' : `must be ${kind}`}.`);
  }
}
