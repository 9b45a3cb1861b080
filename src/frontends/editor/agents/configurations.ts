import path from 'node:path';
import { shellWord } from '../../../access/grant-advice';

interface ServerCommand {
  command: string;
  args: string[];
}

type Servers = [name: string, server: ServerCommand][];

export function mcpArguments(root: string, toolFolders: readonly string[], logsCalls = true): string[] {
  return [
    'mcp',
    '--workspace',
    root,
    ...toolFolders.flatMap((folder) => ['--tools', folder]),
    ...(logsCalls ? [] : ['--no-call-log']),
  ];
}

/** One server for each folder, by a name that every client accepts. */
export function serversFor(
  launcher: string,
  roots: readonly string[],
  toolFolders: readonly string[],
  logsCalls = true,
): Servers {
  const taken = new Set<string>();
  return roots.map((root, at) => {
    const suffix = path.basename(root).replace(/[^\w-]+/g, '');
    let name = roots.length === 1 ? 'toolcrib' : `toolcrib-${suffix || at + 1}`;
    while (taken.has(name)) name += `-${at + 1}`;
    taken.add(name);
    const args = mcpArguments(root, at === 0 ? toolFolders : [], logsCalls);
    // Most clients start a server without a shell, and a batch file needs one.
    return [
      name,
      launcher.endsWith('.cmd')
        ? { command: 'cmd', args: ['/c', launcher, ...args] }
        : { command: launcher, args },
    ];
  });
}

const json = (value: unknown) => JSON.stringify(value, undefined, 2);

/** The first is what most clients read. */
export const CLIENT_FORMATS: readonly { clients: string; place: string; text(servers: Servers): string }[] = [
  {
    clients: 'Claude Desktop, Cursor, Windsurf, Cline, Gemini CLI',
    place: 'mcpServers',
    text: (servers) => json({ mcpServers: Object.fromEntries(servers) }),
  },
  {
    clients: 'Claude Code',
    place: 'claude mcp add',
    text: (servers) =>
      servers
        .map(
          ([name, { command, args }]) =>
            `claude mcp add ${name} -- ${[command, ...args].map(shellWord).join(' ')}`,
        )
        .join('\n'),
  },
  {
    clients: 'Codex',
    place: 'config.toml',
    text: (servers) =>
      servers
        .map(
          ([name, { command, args }]) =>
            `[mcp_servers.${name}]\ncommand = ${json(command)}\nargs = ${JSON.stringify(args)}\n`,
        )
        .join('\n'),
  },
  {
    clients: 'VS Code',
    place: 'mcp.json',
    text: (servers) =>
      json({
        servers: Object.fromEntries(servers.map(([name, server]) => [name, { type: 'stdio', ...server }])),
      }),
  },
];
