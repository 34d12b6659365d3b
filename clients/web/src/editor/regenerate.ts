// Regenerating, with its progress and its report.
import { ApiError, linesOf, type Schemas } from '../api/index.ts';
import type { Session } from './session.ts';
import { pluralize, formatPercent } from './ui/format.ts';
import { type Progress, notify, warn, withProgress } from './ui/notices.ts';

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

/** `remains` says what an undo of it leaves in place. */
export async function regenerate(
  session: Session,
  body: Schemas['RegenerateRequest'],
  remains?: string,
): Promise<Report> {
  const report = await withProgress((progress, signal) => {
    progress('Regenerating');
    const headers = { Accept: 'application/x-ndjson' };
    return session.editDirectly(
      'regenerating',
      async (query) => {
        const request = { body, query, headers, signal };
        return readReport(await session.api.send('post', '/regenerate', request), progress);
      },
      remains,
    );
  });
  const seconds = (report.elapsed_ms / 1000).toFixed(1);
  const taken = [...new Set(report.biomes_taken.map(({ biome }) => biome))].join(', ');
  const news = taken && `, with the library's ${taken}`;
  notify(`Regenerated ${pluralize(report.instances, 'instance')} in ${seconds} s${news}.`);
  if (report.warnings.length) warn(report.warnings.join('\n'));
  return report;
}
