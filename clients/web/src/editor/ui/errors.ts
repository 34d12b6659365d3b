// Which failures to tell the user of, and in what words.
import { ApiError } from '../../api/index.ts';
import { type FieldInfo, problemInPageWords } from './wording.ts';

export function isAbort(error: unknown): boolean {
  return error instanceof DOMException && error.name === 'AbortError';
}

/** Whether the server refused a request with this code. */
export function isRefusal(error: unknown, code: ApiError['code']): error is ApiError {
  return error instanceof ApiError && error.code === code;
}

/** Whether an error only means that the connection is down, which a banner already reports. */
export function isOutage(error: unknown): boolean {
  return error instanceof ApiError && (error.isPassing || [401, 404, 410].includes(error.status));
}

/**
 * What to tell the user, at this field if any. Anything but an ApiError is a fault of
 * ours, and is reported too.
 */
export function detailOf(error: unknown, field?: FieldInfo): string {
  if (error instanceof ApiError) return problemInPageWords(error, field);
  reportError(error);
  return `The editor failed: ${String(error)}`;
}
