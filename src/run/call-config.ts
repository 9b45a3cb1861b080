import { ToolcribError } from '../base/errors';
import { kindOf } from '../kinds';
import { NO_GRANTS, uniteGrants, type Grants } from '../model/grants';
import { LIMITS } from '../base/limits';
import { isInsideAny } from '../base/paths';
import { stateKeyOf, type Script } from '../model/script';
import { declaredVariables } from '../model/variables';
import type { Call, ChildConfig, RunParts } from './call';
import { commandFor } from '../access/grant-advice';
import { checkLimits, intersectGrants, resolveGrants } from '../access/grant-rules';
import { secretValues } from '../access/masking';
import { checkVariable, declaredAmong } from '../access/variables';

const NO_VARIABLES = Object.freeze({});

/** Works out the grants, variables and limits of a call from what is stored and what the caller gave. */
export class CallConfig {
  constructor(private readonly parts: RunParts) {}

  async termsFor(script: Script, call: Call): Promise<{ config: ChildConfig; timeoutMs: number }> {
    const { options } = call;
    checkLimits(options);
    const stored = this.parts.store.grants.get(stateKeyOf(script));
    let grants = this.grantsFor(script, call, stored);
    const dryRun = options.dryRun === true;
    if (dryRun) grants = { ...NO_GRANTS, read: [...grants.read, ...grants.write], build: grants.build };
    // A server's requests are not intercepted, so they can be neither recorded nor replayed.
    const http = dryRun || script.server ? undefined : options.scope?.traffic?.mode;
    if (http === 'replay') grants = { ...grants, net: [] };
    const memoryMiB = options.memoryMiB ?? stored.memoryMiB ?? LIMITS.memoryMiB;
    const variables = await this.variablesFor(script, call);
    return {
      config: { grants, variables, memoryMiB, dryRun, debug: !!options.debug, http },
      timeoutMs: options.debug ? Infinity : (options.timeoutMs ?? stored.timeoutMs ?? LIMITS.timeoutMs),
    };
  }

  /** Whether the call's grants let the script read a file. */
  mayRead(call: Call, file: string): boolean {
    const { script } = call.resolved;
    const { read, write } = this.grantsFor(script, call, this.parts.store.grants.get(stateKeyOf(script)));
    return isInsideAny(file, [...read, ...write]);
  }

  /** The grants that an install needs to know. They are the script's own, whoever calls it. */
  installGrantsFor({ resolved, options }: Call): Pick<Grants, 'build' | 'net'> {
    const { build, net } = options.allow ?? {};
    return uniteGrants(
      this.parts.store.grants.get(stateKeyOf(resolved.script)),
      this.resolveGrants({ build, net }),
    );
  }

  requireVariables(script: Script, { variables }: ChildConfig, target: () => string): void {
    const missing = declaredVariables(script).filter(({ name, required }) => required && !variables[name]);
    if (missing.length === 0) return;
    const names = missing.map(({ name }) => name);
    throw new ToolcribError('MISSING_ENV_VAR', `${script.name} needs a value for ${names.join(', ')}.`, {
      hint: names.map((name) => commandFor('env set', target(), this.parts.root, [name])).join(' && '),
    });
  }

  private grantsFor(script: Script, { options }: Call, stored: Grants): Grants {
    let grants = options.scope?.grants ?? stored;
    if (options.allow) grants = uniteGrants(grants, this.resolveGrants(options.allow));
    if (!kindOf(script).grantable) grants = NO_GRANTS;
    return options.caller ? intersectGrants(grants, options.caller.grants) : grants;
  }

  private resolveGrants(request: Partial<Grants>): Grants {
    return resolveGrants(request, { root: this.parts.root, home: this.parts.store.home });
  }

  async variablesFor(script: Script, { options, activity }: Call): Promise<Record<string, string>> {
    for (const [name, value] of Object.entries(options.env ?? {})) checkVariable(name, value);
    const isUsers = !options.scope?.grants;
    const secrets = isUsers ? await this.parts.secretsOf?.(script) : undefined;
    const { store, dotenv } = this.parts;
    const set = {
      ...(isUsers && store.variables.get(stateKeyOf(script))),
      ...secrets,
      ...(isUsers && dotenv && declaredAmong(script, dotenv)),
      ...options.env,
    };
    const given = options.scope?.traffic?.variablesFor(script, set, secrets ?? {}) ?? set;
    if (!script.environmentSchema && Object.keys(given).length === 0) return NO_VARIABLES;
    activity.masker.add(secretValues(script, given, secrets));
    const defaults = declaredVariables(script).flatMap(({ name, default: value }) =>
      value === undefined ? [] : [[name, value] as const],
    );
    return { ...Object.fromEntries(defaults), ...given };
  }
}
