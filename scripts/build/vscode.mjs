// esbuild copies all of an external module's exports for each file that imports it. Through this file, it does so once.
export * from 'vscode-external';
