// Paths as a user of Windows has them.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

import { temporaryFolder } from '../api/lib/daemon.js';

/** Wine's drive Z is the root of this system. */
export const onDrive = (path) => `Z:${path.replaceAll('/', '\\')}`;

/** A new folder, with spaces and letters of no one code page, past the old limit of 260. */
export function awkwardFolder() {
  const folder = join(temporaryFolder(), ...Array(9).fill('Zoë’s 草 🌵 and a rather long name'));
  mkdirSync(folder, { recursive: true });
  return folder;
}
