// A reverse proxy that serves a daemon under a prefix, and keeps its address when the daemon is
// started again. While the daemon is down, it drops connections as a dead server would.
import { once } from 'node:events';
import { createServer, request } from 'node:http';

const PREFIX = '/levels';

/**
 * Set `losesRepliesTo` to a pattern, and requests that match get through but hear nothing back.
 * From `cut()` until `mend()`, none gets through.
 */
export async function proxyFor(test, daemon) {
  let isCut = false;
  const proxy = {
    losesRepliesTo: undefined,
    cut() {
      isCut = true;
      server.closeAllConnections();
    },
    mend: () => (isCut = false),
  };
  const server = createServer((incoming, outgoing) => {
    if (isCut) return outgoing.destroy();
    if (!incoming.url.startsWith(`${PREFIX}/`)) return outgoing.writeHead(404).end();
    const { method, headers } = incoming;
    const path = incoming.url.slice(PREFIX.length);
    const drop = () => outgoing.destroy();
    const upstream = request(daemon.url, { method, path, headers, agent: false }, (reply) => {
      if (proxy.losesRepliesTo?.test(path)) return drop();
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.on('error', drop).pipe(outgoing);
    });
    incoming.pipe(upstream).on('error', drop);
    outgoing.on('close', () => upstream.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  test.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}${PREFIX}` });
}
