import { manifestIn } from '../../base/installed-packages';
import { fieldsOf } from '../../base/json';
import type { Script } from '../../model/script';
import { isWholeServer } from '../../model/server';
import type { Variable } from '../../model/variables';
import { environmentName } from './index-file';

export const PROGRAM = 'dist/pack-main.js';

export interface About {
  name: string;
  version: string;
  description: string;
  author: string;
  license?: string;
}

const textOf = (value: unknown) => (typeof value === 'string' && value.trim()) || undefined;

/** The version, author and licence are those of the workspace's package.json, where it has them. */
export function aboutPack(name: string, root: string, tools: Script[]): About {
  const { version, author, license } = manifestIn(root) ?? {};
  const [only, another] = tools;
  return {
    name,
    version: textOf(version)?.match(/^\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/)?.[0] ?? '1.0.0',
    description:
      (!another && !only?.server && only?.description) ||
      `An MCP server with the tools ${tools.map((tool) => tool.name).join(', ')}.`,
    author: textOf(textOf(author)?.replace(/[<(].*/, '')) ?? textOf(fieldsOf(author).name) ?? name,
    license: textOf(license),
  };
}

export function packageJson({ author: _author, ...about }: About): object {
  const bin = { [about.name.replace(/.*\//, '')]: PROGRAM };
  return { ...about, type: 'commonjs', bin, engines: { node: '>=20' } };
}

export function bundleManifest(about: About, tools: Script[], variables: Variable[]): object {
  const keys = new Set<string>();
  const settings = variables.map((variable) => {
    let key = variable.name.replace(/\W/g, '_');
    while (keys.has(key)) key += '_';
    keys.add(key);
    return { key, ...variable };
  });
  return {
    manifest_version: '0.3',
    ...about,
    author: { name: about.author },
    server: {
      type: 'node',
      entry_point: PROGRAM,
      mcp_config: {
        command: 'node',
        args: [`\${__dirname}/${PROGRAM}`],
        env: Object.fromEntries(
          settings.map(({ key, name }) => [environmentName(name), `\${user_config.${key}}`]),
        ),
      },
    },
    tools: tools
      .filter((tool) => !isWholeServer(tool))
      .map(({ name, description }) => ({ name: name.replace('/', '_'), description })),
    tools_generated: tools.some(isWholeServer),
    compatibility: { runtimes: { node: '>=20.0.0' } },
    user_config: Object.fromEntries(
      settings.map(({ key, name, description, required, secret, default: fallback }) => [
        key,
        {
          type: 'string',
          title: name,
          description: description ?? `The variable ${name}.`,
          required: required && fallback === undefined,
          sensitive: secret,
          default: secret ? undefined : fallback,
        },
      ]),
    ),
  };
}
