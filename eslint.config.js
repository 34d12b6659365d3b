import js from '@eslint/js';
import globals from 'globals';

const browserFiles = ['clients/web/**'];

export default [
  { ignores: ['build/'] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
  { ignores: browserFiles, languageOptions: { globals: globals.nodeBuiltin } },
  { files: browserFiles, languageOptions: { globals: globals.browser } },
];
