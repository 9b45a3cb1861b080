import * as vscode from 'vscode';
import { resolveHome } from '../../../store/home';
import type { Services } from '../services/services';
import { watchDenials } from './denials';
import { writeLauncher } from './launcher';
import { ServerProvider } from './server-provider';

const AUTHOR_TOOLS = {
  toolcrib_check_script: 'checkScript',
  toolcrib_run_script: 'runScript',
  toolcrib_run_cases: 'runCases',
} as const;

/** The workspace's tools for agents: the editor's own, and any other. */
export function activate(services: Services): { provider: ServerProvider } {
  const provider = new ServerProvider(services);
  services.own(vscode.lm.registerMcpServerDefinitionProvider('toolcrib.servers', provider));
  watchDenials(services);
  services.command('toolcrib.copyMcpConfiguration', async () =>
    (await import('./copy-configuration')).copyConfiguration(services),
  );
  for (const [name, action] of Object.entries(AUTHOR_TOOLS)) {
    const tool: vscode.LanguageModelTool<unknown> = {
      invoke: async ({ input }, token) =>
        (await import('./author-tools')).invoke(services, action, input, token),
    };
    services.own(vscode.lm.registerTool(name, tool));
  }
  writeLauncher(resolveHome()).catch((thrown) => services.errors.record(thrown));
  return { provider };
}
