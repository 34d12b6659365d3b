// Regenerating, with its progress and its report.
import { ApiError, linesOf, type RequestOptions, type Schemas } from '../api/index.ts';
import { isObject } from './json-merge.ts';
import type { Session } from './session.ts';
import { pluralize, formatPercent } from './ui/format.ts';
import { type Progress, notify, warn, withProgress } from './ui/notices.ts';
import { inPageWords } from './ui/wording.ts';

type Report = Schemas['Report'];

async function readReport(response: Response, progress: Progress): Promise<Report> {
  for await (const text of linesOf(response)) {
    const line = JSON.parse(text) as Schemas['RegenerateLine'];
    if ('detail' in line) throw new ApiError(line);
    if (line.type === 'report') return line;
    const share = line.done / Math.max(line.total, 1);
    progress(
      `Regenerating: ${formatPercent(share)}, ${pluralize(line.instances, 'instance')}`,
      share,
    );
  }
  throw new ApiError({ detail: 'The server stopped before it had finished. Regenerate again.' });
}

async function requestReport(
  session: Session,
  request: RequestOptions<Schemas['RegenerateRequest']>,
  progress: Progress,
): Promise<Report> {
  const headers = { Accept: 'application/x-ndjson' };
  const response = await session.api.send('post', '/regenerate', { ...request, headers });
  return readReport(response, progress);
}

/** What regenerating would do. Nothing is changed. */
export function tryRegenerating(
  session: Session,
  body: Schemas['RegenerateRequest'],
  progress: Progress,
  signal: AbortSignal,
): Promise<Report> {
  return requestReport(session, { body, query: { dry_run: true }, signal }, progress);
}

/** `label` completes "Undid …", and `remains` says what that leaves in place. */
export async function regenerate(
  session: Session,
  body: Schemas['RegenerateRequest'],
  { label = 'regenerating', remains }: { label?: string; remains?: string } = {},
): Promise<Report> {
  const report = await withProgress((progress, signal) => {
    progress('Regenerating');
    return session.editDirectly(
      label,
      (query) => requestReport(session, { body, query, signal }, progress),
      remains,
    );
  });
  const seconds = (report.elapsed_ms / 1000).toFixed(1);
  const fromLibrary = report.biomes_taken.filter(({ layer }) => !isObject(body.biomes?.[layer]));
  const taken = [...new Set(fromLibrary.map(({ biome }) => biome))].join(', ');
  const news = taken && `, with the library's ${taken}`;
  notify(`Regenerated ${pluralize(report.instances, 'instance')} in ${seconds} s${news}.`);
  if (report.warnings.length) warn(report.warnings.map(inPageWords).join('\n'));
  return report;
}
