import fs from 'node:fs';
import path from 'node:path';
import type { ScriptGuestApi } from '../protocol/script-guest';
import type { Guest } from '../sandbox/guest';
import { Launcher } from '../sandbox/launcher';
import type { Policy } from '../sandbox/policy';
import { shippedFile } from '../shipped';

const REMEMBERED_COMMANDS = 32;

type ScriptGuest = Guest<ScriptGuestApi>;

export function startScriptGuest(launcher: Launcher, policy: Policy): Promise<ScriptGuest> {
  return launcher.startGuest<ScriptGuestApi>(shippedFile('guest-script.js'), policy);
}

function policiesIn(file: string): Map<string, string> {
  try {
    return new Map(JSON.parse(fs.readFileSync(file, 'utf8')) as [string, string][]);
  } catch {
    return new Map();
  }
}

/**
 * For a process that makes one call: starts a guest with the walls that the same command needed last time, while the
 * rest of the program loads. It is a guess, and decides nothing: a guest is used only if the call asks for these very walls.
 */
export class HeadStart {
  readonly launcher = new Launcher();
  private readonly file: string;
  private readonly policies: Map<string, string>;
  private guest: Promise<ScriptGuest | undefined> | undefined;
  private isTaken = false;

  constructor(
    cacheFolder: string,
    private readonly command: string,
  ) {
    this.file = path.join(cacheFolder, 'last-walls.json');
    this.policies = policiesIn(this.file);
    const policy = this.policies.get(command);
    // `env` would reach the launcher itself, and no script's policy has one.
    const start = async (json: string) =>
      startScriptGuest(this.launcher, { ...(JSON.parse(json) as Policy), env: undefined });
    if (policy) this.guest = start(policy).catch(() => undefined);
  }

  /** The guest, for the first caller, if it has these walls. Otherwise they are remembered. */
  async take(policy: Policy): Promise<ScriptGuest | undefined> {
    if (this.isTaken) return undefined;
    this.isTaken = true;
    const wanted = JSON.stringify(policy);
    if (this.policies.get(this.command) !== wanted) return this.remember(wanted);
    const guest = await this.guest;
    return guest?.isUsable() ? guest : undefined;
  }

  private remember(policy: string): undefined {
    const others = [...this.policies].filter(([command]) => command !== this.command);
    const kept = [...others, [this.command, policy]].slice(-REMEMBERED_COMMANDS);
    try {
      fs.writeFileSync(this.file, JSON.stringify(kept), { mode: 0o600 });
    } catch {
      // The next run only starts later.
    }
  }
}
