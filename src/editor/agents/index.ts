import * as vscode from 'vscode';
import { resolveHome } from '../../store/store';
import type { Services } from '../services/services';
import { AgentDenials } from './denials';
import { writeLauncher } from './launcher';
import { ServerProvider } from './server-provider';

/** The workspace's tools for agents: the editor's own, and any other. */
export function activate(services: Services): { provider: ServerProvider } {
  const provider = services.own(new ServerProvider(services));
  services.own(vscode.lm.registerMcpServerDefinitionProvider('toolcrib.servers', provider));
  services.own(new AgentDenials(services));
  services.command('toolcrib.copyMcpConfiguration', async () =>
    (await import('./copy-configuration')).copyConfiguration(services),
  );
  writeLauncher(resolveHome()).catch((thrown) => services.errors.record(thrown));
  return { provider };
}
