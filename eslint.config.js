import js from '@eslint/js';
import globals from 'globals';

const browserFiles = ['clients/web/**'];
const lackingInNode18 = ['with', 'toSpliced', 'toSorted', 'toReversed', 'groupBy', 'fromAsync'].map(
  (property) => ({ property, message: 'Node 18 lacks it.' }),
);

export default [
  { ignores: ['build/'] },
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
  { files: browserFiles, languageOptions: { globals: globals.browser } },
];
