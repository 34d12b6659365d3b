// A token for each role. Each has the word "hush", and signs that a URL must escape.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { temporaryFolder } from './daemon.js';

export const ROLES = ['read', 'wind', 'edit'];
export const tokenOf = (role) => `hush-${role}+/=`;
export const as = (role) => (role ? { authorization: `Bearer ${tokenOf(role)}` } : {});

export function fileOf(text) {
  const path = join(temporaryFolder(), 'file');
  writeFileSync(path, text);
  return path;
}

const lines = ROLES.map((role) => `  ${role}\t ${tokenOf(role)} `);
export const tokenFile = fileOf(`\ufeff# From another system\r\n\r\n${lines.join('\r\n')}`);
