import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const tests = ['**/*.test.ts', '**/test/**'];

/** @param {{ appsMayUse: string[], coreMayUse: string[] }} allowed */
const boundaries = ({ appsMayUse, coreMayUse }) => [
  'error',
  {
    // The bundler splits at `import()`, so a package may be imported both ways.
    checkDynamicDependenciesExceptions: ['@bellwether/.*'],
    depConstraints: [
      {
        sourceTag: 'type:core',
        onlyDependOnLibsWithTags: coreMayUse,
        bannedExternalImports: ['@aws-sdk/*', '@azure/*', 'openstack-client*'],
      },
      { sourceTag: 'type:chart', onlyDependOnLibsWithTags: [] },
      { sourceTag: 'type:testkit', onlyDependOnLibsWithTags: [] },
      { sourceTag: 'type:app', onlyDependOnLibsWithTags: appsMayUse },
      { sourceTag: 'type:tools', onlyDependOnLibsWithTags: ['*'] },
    ],
  },
];

/** Core's folders. Each imports only from those before it. */
const layers = [
  'util',
  'status',
  'runtime',
  'kube',
  'provider',
  'cloud',
  'notify',
  'checks',
  'nodes',
  'clusterapi',
  'cli',
  'programs',
];

/** The same holds for the folders of `nodes/`. */
const nodeLayers = ['model', 'notices', 'plan', 'drain', 'coordinator'];

const clientNode = { regex: '^@kubernetes/client-node', message: "Use core's kube/." };

/**
 * `no-restricted-imports` does not see `import()`, so each pattern is a selector too.
 * @param {{ regex: string, message: string }[]} patterns
 */
const forbidImports = (...patterns) => ({
  'no-restricted-imports': ['error', { patterns }],
  'no-restricted-syntax': [
    'error',
    { selector: 'ExportAllDeclaration', message: 'Name each export.' },
    ...patterns.map(({ regex, message }) => ({
      selector: `ImportExpression[source.value=/${regex.replaceAll('/', '\\u002F')}/]`,
      message,
    })),
  ],
});

/**
 * @param {string} layer
 * @param {string[]} later
 */
const upwardFrom = (layer, later) => ({
  regex: `^(\\.\\./)+(${later.join('|')})[/.]`,
  message: `${layer}/ may import only from the folders before it: see docs/development/architecture.md.`,
});

/** @param {string} layer */
const above = (layer) => [...layers.slice(layers.indexOf(layer) + 1), 'entry', 'index'];

const layerRules = layers.map((layer) => {
  const upward = upwardFrom(layer, above(layer));
  return {
    files: [`packages/core/src/${layer}/**`],
    ignores: tests,
    rules: layer === 'kube' ? forbidImports(upward) : forbidImports(upward, clientNode),
  };
});

const nodeLayerRules = nodeLayers.map((layer, index) => ({
  files: [`packages/core/src/nodes/${layer}/**`],
  ignores: tests,
  rules: forbidImports(
    upwardFrom(`nodes/${layer}`, [...nodeLayers.slice(index + 1), ...above('nodes')]),
    clientNode,
  ),
}));

export default defineConfig(
  { ignores: ['**/dist', '.nx', '.cache'] },
  js.configs.recommended,
  tseslint.configs.strictTypeChecked,
  {
    plugins: { '@nx': nx },
    languageOptions: {
      parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      '@nx/enforce-module-boundaries': boundaries({ appsMayUse: ['type:core'], coreMayUse: [] }),
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      // The type checker knows the globals, in JavaScript files too.
      'no-undef': 'off',
      eqeqeq: 'error',
    },
  },
  {
    files: ['{apps,packages}/**'],
    ignores: ['packages/core/src/kube/**', 'packages/core/test/**'],
    rules: forbidImports(clientNode),
  },
  layerRules,
  nodeLayerRules,
  {
    files: [...tests, '**/simulator/**'],
    rules: {
      '@nx/enforce-module-boundaries': boundaries({
        appsMayUse: ['type:core', 'type:testkit'],
        coreMayUse: ['type:testkit'],
      }),
    },
  },
  // Tests need no annotations, so they are linted without types.
  { files: [...tests, '*.config.js'], extends: [tseslint.configs.disableTypeChecked] },
);
