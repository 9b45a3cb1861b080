import * as vscode from 'vscode';

interface TypeScriptExtension {
  getAPI(version: 0): { configurePlugin(name: string, configuration: object): void } | undefined;
}

/** Has open scripts checked again, since a run may have installed their packages. It starts no server. */
export function refreshTypes(): void {
  const extension = vscode.extensions.getExtension<TypeScriptExtension>(
    'vscode.typescript-language-features',
  );
  if (extension?.isActive) extension.exports?.getAPI(0)?.configurePlugin('toolcrib-typescript-plugin', {});
}
