// Which failures to tell the user of, and in what words.
import { ApiError } from '../../api/index.ts';

export function isAbort(error: unknown): boolean {
  return error instanceof DOMException && error.name === 'AbortError';
}

/** What to tell the user. Anything but an ApiError is a fault of ours, and is reported too. */
export function detailOf(error: unknown): string {
  if (error instanceof ApiError) return error.message;
  reportError(error);
  return `The editor failed: ${String(error)}`;
}
