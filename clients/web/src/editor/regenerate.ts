// Regenerating, with its progress and its report.
import { ApiError, linesOf, type Schemas } from '../api/index.ts';
import type { Session } from './session.ts';
import { counted, formatShare } from './ui/format.ts';
import { tell, warn, withProgress } from './ui/notices.ts';

export function regenerate(session: Session, body: Schemas['RegenerateRequest']): Promise<void> {
  return withProgress(async (report, signal) => {
    report('Regenerating');
    const query = await session.turn();
    const headers = { Accept: 'application/x-ndjson' };
    const response = await session.api.send('post', '/regenerate', {
      body,
      query,
      headers,
      signal,
    });
    for await (const text of linesOf(response)) {
      const line = JSON.parse(text) as Schemas['RegenerateLine'];
      if ('detail' in line) throw new ApiError(line);
      if (line.type === 'progress') {
        const share = line.done / Math.max(line.total, 1);
        report(
          `Regenerating: ${formatShare(share)}, ${counted(line.instances, 'instance')}`,
          share,
        );
      } else if (line.type === 'report') {
        const seconds = (line.elapsed_ms / 1000).toFixed(1);
        tell(`Regenerated ${counted(line.instances, 'instance')} in ${seconds} s.`);
        if (line.warnings.length) warn(line.warnings.join('\n'));
        return;
      }
    }
    throw new ApiError({ detail: 'The server stopped before it had finished. Regenerate again.' });
  });
}
