// A plain web server for a folder, as a bake is published on.
import { once } from 'node:events';
import { readFile } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

/** A browser insists on these two. */
const TYPES = { '.html': 'text/html', '.js': 'text/javascript' };

export async function serveFolder(folder) {
  const server = createServer((request, response) => {
    const path = join(folder, new URL(request.url, 'http://host').pathname);
    const headers = { 'content-type': TYPES[extname(path)] ?? 'application/octet-stream' };
    readFile(path, (error, bytes) => response.writeHead(error ? 404 : 200, headers).end(bytes));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(server, { url: `http://127.0.0.1:${server.address().port}` });
}
