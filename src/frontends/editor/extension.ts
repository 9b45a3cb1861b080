import * as vscode from 'vscode';
import { FEATURES } from './features';
import { Services } from './services/services';

interface TestAccess {
  services: Services;
  features: Record<string, unknown>;
}

/** Registers everything and waits for nothing. Only the extension's own tests get its internals. */
export function activate(context: vscode.ExtensionContext): TestAccess | undefined {
  const services = new Services(context);
  const features: Record<string, unknown> = {};
  for (const [name, feature] of Object.entries(FEATURES)) {
    try {
      features[name] = feature.activate(services);
    } catch (thrown) {
      void services.errors.show(thrown); // The other features still start.
    }
  }
  return context.extensionMode === vscode.ExtensionMode.Test ? { services, features } : undefined;
}
