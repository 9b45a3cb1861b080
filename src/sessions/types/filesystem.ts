import { asPath, flag, optional, text, texts, type Parameter } from '../parameters';
import type { BuiltInTool, SandboxType } from './sandbox-type';

const path = asPath(text('A path in /workspace, absolute or relative to it.'));

const edits: Parameter = {
  type: 'array',
  description: 'The replacements, in order.',
  items: {
    type: 'object',
    properties: { oldText: { type: 'string' }, newText: { type: 'string' } },
    required: ['oldText', 'newText'],
  },
};

/** The server takes a glob. A pattern without `*` stays what it is in AgentScope: part of a name, in any case. */
function globFor(pattern: string): string {
  if (pattern.includes('*')) return pattern.includes('/') ? pattern : `**/${pattern}`;
  const anyCase = [...pattern].map((character) => {
    const [lower, upper] = [character.toLowerCase(), character.toUpperCase()];
    return lower === upper ? character.replace(/[?[\]{}()!+@|\\]/, '\\$&') : `[${lower}${upper}]`;
  });
  return `**/*${anyCase.join('')}*`;
}

const tools: BuiltInTool[] = [
  { name: 'read_file', description: 'Reads a text file.', parameters: { path } },
  {
    name: 'read_multiple_files',
    description: 'Reads several text files. One that fails does not stop the others.',
    parameters: { paths: asPath(texts('The files.')) },
  },
  {
    name: 'write_file',
    description: 'Creates a text file, or replaces what it holds.',
    parameters: { path, content: text('The whole new text.') },
  },
  {
    name: 'edit_file',
    description: 'Replaces passages of a text file, and gives the difference.',
    parameters: { path, edits, dryRun: optional(flag('Show the difference and change nothing.')) },
  },
  { name: 'create_directory', description: 'Creates a folder, unless it exists.', parameters: { path } },
  { name: 'list_directory', description: 'Lists the files and folders in a folder.', parameters: { path } },
  { name: 'directory_tree', description: 'Gives all that is below a folder, as JSON.', parameters: { path } },
  {
    name: 'move_file',
    description: 'Moves or renames a file or folder. The destination must not exist.',
    parameters: { source: path, destination: path },
  },
  {
    name: 'search_files',
    description: 'Finds files and folders by name, at any depth.',
    parameters: {
      path,
      pattern: text('Part of the name, in any case, or a glob such as *.csv.'),
      excludePatterns: optional(texts('Names or globs to leave out.')),
    },
    call: ({ path, pattern, excludePatterns = [] }, { server }) =>
      server('search_files', {
        path,
        pattern: globFor(pattern as string),
        excludePatterns: (excludePatterns as string[]).flatMap((glob) => [glob, `**/${glob}`]),
      }),
  },
  {
    name: 'get_file_info',
    description: 'Gives the size, times and mode of a file or folder.',
    parameters: { path },
  },
  {
    name: 'list_allowed_directories',
    description: 'Names the folders that these tools reach.',
    parameters: {},
  },
];

export const FILESYSTEM: SandboxType = {
  name: 'filesystem',
  server: {
    group: 'filesystem',
    package: {
      name: '@modelcontextprotocol/server-filesystem',
      version: '2026.8.31',
      entry: 'dist/index.js',
    },
    tools,
    launch: ({ entry, workspace }) => ({ args: [entry, workspace] }),
  },
};
