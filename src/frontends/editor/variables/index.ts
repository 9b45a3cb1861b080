import type { ScriptArgument } from '../services/choose-script';
import type { Services } from '../services/services';

/** Set Environment Variable. */
export function activate(services: Services): void {
  services.command('toolcrib.setEnvironmentVariable', async (argument: ScriptArgument) =>
    (await import('./set-variable')).setVariable(services, argument),
  );
}
