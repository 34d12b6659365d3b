// The saved versions of a biome or a model.
import type { Schemas } from '../api/index.ts';
import { formatTime } from './ui/format.ts';

export type Version = Schemas['VersionList']['versions'][number];

/** "Version 3, Ana, 14:05". */
export function labelOfVersion({ version, author, time }: Version): string {
  return [`Version ${version}`, author, time && formatTime(time)].filter(Boolean).join(', ');
}
