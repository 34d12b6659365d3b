// Runs nginx from the shipped configuration, with only its paths and addresses replaced.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'node:tls';

import { Client } from './client.js';
import { root, temporaryFolder } from './daemon.js';

/** scripts/lib/nginx.sh puts it there. */
export const nginxProgram = join(root, 'build/peers/nginx');
export const SERVER_NAME = 'spinifex.example.com';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** Another process may take it first. */
export async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

function makeCertificate(folder) {
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2
    -subj /CN=${SERVER_NAME} -addext subjectAltName=DNS:${SERVER_NAME}
    -keyout key.pem -out certificate.pem`;
  execFileSync('openssl', args.split(/\s+/), { cwd: folder, stdio: 'pipe' });
  return readFileSync(join(folder, 'certificate.pem'));
}

function replaced(text, replacements) {
  for (const [from, to] of Object.entries(replacements)) {
    assert.ok(text.includes(from), from);
    text = text.replaceAll(from, () => to);
  }
  return text;
}

/**
 * A client of nginx. Its `url` is that of a tunnel which adds TLS and checks the certificate, so
 * that all that speaks to a daemon can speak to this. nginx itself listens on `port`.
 */
export class Nginx extends Client {
  folder = temporaryFolder();
  #sockets = new Set();
  #tunnel = createServer({ noDelay: true }, (plain) => {
    const secure = connect(this.tlsOptions()).setNoDelay();
    for (const socket of [plain, secure]) {
      this.#sockets.add(socket);
      socket.on('error', () => [plain, secure].forEach((one) => one.destroy()));
    }
    plain.pipe(secure).pipe(plain);
  });

  /** `edit` changes the configuration's text, as an operator would. */
  static async start([a, b], edit = (text) => text) {
    const nginx = new Nginx();
    const shipped = readFileSync(join(root, 'packaging/nginx/spinifex.conf'), 'utf8');
    nginx.certificate = makeCertificate(nginx.folder);
    do {
      nginx.port = await freePort();
    } while (
      !(await nginx.#launch(
        replaced(edit(shipped), {
          'server 127.0.0.1:7470;': `server ${new URL(a.url).host};`,
          'server 127.0.0.1:7471;': `server ${new URL(b.url).host};`,
          'listen 443': `listen 127.0.0.1:${nginx.port}`,
          '/etc/ssl/spinifex': nginx.folder,
          '/var/lib/nginx': nginx.folder,
          '/var/log/nginx': nginx.folder,
        }),
      ))
    );
    nginx.url = `http://127.0.0.1:${await listen(nginx.#tunnel)}`;
    nginx.headers = { host: `${SERVER_NAME}:${nginx.port}` };
    return nginx;
  }

  /** False if the port was taken. The rest of the configuration is like Debian's. */
  async #launch(site) {
    const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
    writeFileSync(
      join(this.folder, 'nginx.conf'),
      `daemon off; pid nginx.pid; worker_processes 2; error_log error.log;
       ${process.getuid() === 0 ? 'user root;' : ''}
       events { worker_connections 2048; }
       http {
         ${paths.map((name) => `${name}_temp_path ${name};`).join(' ')}
         access_log access.log; sendfile on; tcp_nopush on; gzip on;
         ${site}
       }`,
    );
    const args = ['-p', this.folder, '-c', 'nginx.conf', '-e', 'error.log'];
    const child = spawn(nginxProgram, args, { stdio: 'ignore' });
    this.closed = once(child, 'close');
    this.end = () => child.kill();
    process.prependListener('exit', this.end);
    await once(child, 'spawn');
    while (child.exitCode === null) {
      if (existsSync(join(this.folder, 'nginx.pid'))) return true; // written once it listens
      await sleep(10);
    }
    assert.match(this.read('error.log'), /Address already in use.*\n.*still could not bind.*\n$/);
    return false;
  }

  tlsOptions() {
    return { host: '127.0.0.1', port: this.port, servername: SERVER_NAME, ca: this.certificate };
  }

  read(file) {
    return readFileSync(join(this.folder, file), 'utf8');
  }

  async stop() {
    this.hangUp();
    this.#tunnel.close();
    this.#sockets.forEach((socket) => socket.destroy());
    this.end();
    await this.closed;
  }
}
