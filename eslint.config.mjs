import { readdirSync, readFileSync } from 'node:fs';
import js from '@eslint/js';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// A part of the core imports only from the parts before it. docs/architecture.md gives the reasons.
const SHARED = ['base', 'model', 'protocol'];
const CORE = [
  ...SHARED,
  ...[
    'shipped.ts',
    'store',
    'project',
    'schema',
    'syntax',
    'kinds',
    'authoring',
    'formats',
    'catalog',
    'language',
  ],
  ...[
    'sandbox',
    'packages',
    'modules',
    'access',
    'run',
    'import',
    'sql',
    'sessions',
    'cases',
    'triggers',
    'workspace.ts',
    'share',
    'walls',
  ],
];
// What a part may import beside what its layer allows.
const ALSO_USES = {
  'frontends/cli': ['frontends/mcp', 'frontends/serve'],
  'frontends/mcp': ['frontends/serve'],
  'frontends/library': ['frontends/mcp'],
  'frontends/packed': ['frontends/mcp'],
  'frontends/register': ['processes/guest'],
  'processes/tsplugin': CORE.slice(0, CORE.indexOf('modules')),
};

const namesIn = (folder) => readdirSync(new URL(`src/${folder}`, import.meta.url));
const parts = namesIn('').flatMap((name) =>
  ['frontends', 'processes'].includes(name) ? namesIn(name).map((inner) => `${name}/${inner}`) : name,
);

function importsAllowedIn(part) {
  if (part === 'sandbox') return [...SHARED, 'shipped.ts', 'store'];
  if (CORE.includes(part)) return CORE.slice(0, CORE.indexOf(part));
  return [...(part.startsWith('frontends/') ? CORE : SHARED), ...(ALSO_USES[part] ?? [])];
}

const zones = parts.map((part) => ({
  target: `./src/${part}`,
  from: './src',
  except: [...new Set([part, ...importsAllowedIn(part)])].map((name) => `./${name}`),
  message: 'See the layers in docs/architecture.md.',
}));

const noVscode = { name: 'vscode', message: 'Only frontends/editor/ knows the editor.' };
const noModuleState = {
  selector: ':matches(Program, Program > ExportNamedDeclaration) > VariableDeclaration[kind!="const"]',
  message: 'No module-level mutable state: give it an owner.',
};
const PATCHED = '/^(request|get|connect)$/';
const noPatchedNetwork = {
  selector: [
    `ImportDeclaration[source.value=/^(node:)?(https?|net)$/] > ImportSpecifier[imported.name=${PATCHED}]`,
    `MemberExpression[object.name=/^(https?|net)$/][property.name=${PATCHED}]`,
    `MemberExpression[object.alternate.name=/^https?$/][property.name=${PATCHED}]`,
    `VariableDeclarator:matches([init.name=/^(https?|net)$/], [init.alternate.name=/^https?$/]) Property[key.name=${PATCHED}]`,
    ':matches(CallExpression, NewExpression)[callee.name=/^(fetch|WebSocket)$/]',
  ].join(', '),
  message:
    'VS Code replaces this, and picks the route itself. Use net.createConnection, and requestOver in sandbox/network/request.ts.',
};
const namesOfDescriptors = (folder) =>
  readdirSync(new URL(`src/${folder}`, import.meta.url), { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => readFileSync(new URL(`src/${folder}/${file}`, import.meta.url), 'utf8'))
    .flatMap((text) => /: (?:Kind|Format) = \{\s+name: '([\w-]+)'/.exec(text)?.[1] ?? []);
const NAME = `Literal[value=/^(${['kinds', 'formats'].flatMap(namesOfDescriptors).join('|')})$/]`;
const INCLUDES = 'CallExpression[callee.property.name="includes"]';
const noNameComparison = {
  selector: [
    `BinaryExpression[operator=/^[!=]==?$/] > ${NAME}`,
    `SwitchCase > ${NAME}`,
    `${INCLUDES} > ${NAME}`,
    `${INCLUDES} > MemberExpression > ArrayExpression > ${NAME}`,
  ].join(', '),
  message: 'Only kinds/ and formats/ compare the name of a kind or format. Ask its descriptor.',
};
const scriptGlobals = {
  loadModule: 'readonly',
  importModule: 'readonly',
  importx: 'readonly',
  eidos: 'readonly',
};

export default tseslint.config(
  { ignores: ['dist', '.vscode-test', 'test-results', 'test/release/fixtures'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  { files: ['**/*.{js,cjs}', 'test/**'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  { files: ['examples/**'], languageOptions: { globals: scriptGlobals } },
  {
    files: ['src/**/*.{ts,tsx}'],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts', '.tsx'] },
      'import-x/resolver-next': [createNodeResolver({ extensions: ['.ts', '.tsx', '.js', '.json'] })],
    },
    rules: {
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-restricted-paths': ['error', { zones }],
      'no-restricted-imports': ['error', { paths: [noVscode] }],
      'no-restricted-syntax': ['error', noModuleState, noNameComparison],
    },
  },
  {
    // All that runs in the extension host.
    files: [...CORE, 'frontends/editor'].map(
      (part) => `src/${part}${part.endsWith('.ts') ? '' : '/**/*.ts'}`,
    ),
    rules: { 'no-restricted-syntax': ['error', noModuleState, noPatchedNetwork, noNameComparison] },
  },
  {
    files: ['src/**/{kinds,formats}/**'],
    rules: { 'no-restricted-syntax': ['error', noModuleState, noPatchedNetwork] },
  },
  {
    files: ['src/frontends/editor/**'],
    rules: { 'no-restricted-imports': 'off' },
  },
  {
    files: ['src/{model,protocol}/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          paths: [noVscode],
          patterns: [
            { regex: '^node:(?!path$)', allowTypeImports: true, message: 'model/ and protocol/ do no I/O.' },
          ],
        },
      ],
    },
  },
);
