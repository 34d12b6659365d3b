import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const browserFiles = ['clients/web/src/**'];
const lackingInNode18 = ['with', 'toSpliced', 'toSorted', 'toReversed', 'groupBy', 'fromAsync'].map(
  (property) => ({ property, message: 'Node 18 lacks it.' }),
);

export default [
  { ignores: ['build/', '**/schema.d.ts'] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      'no-restricted-properties': ['error', ...lackingInNode18],
    },
  },
  { ignores: browserFiles, languageOptions: { globals: globals.nodeBuiltin } },
  // The tests send functions to the page.
  { files: [...browserFiles, 'tests/browser/**'], languageOptions: { globals: globals.browser } },
  ...typescript.config({
    files: ['**/*.ts'],
    extends: [typescript.configs.recommended],
  }),
  ...typescript.config({
    files: ['clients/web/src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
  }),
];
