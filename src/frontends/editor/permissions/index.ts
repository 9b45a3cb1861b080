import type { ScriptArgument } from '../services/choose-script';
import type { Services } from '../services/services';

/** Manage Permissions, and Grant Declared Permissions. The prompts that a run needs are in consent.ts and denial.ts. */
export function activate(services: Services): void {
  services.command('toolcrib.managePermissions', async (argument: ScriptArgument) =>
    (await import('./manage')).managePermissions(services, argument),
  );
  services.command('toolcrib.grantAllDeclared', async () =>
    (await import('./grant-all')).grantAllDeclared(services),
  );
}
