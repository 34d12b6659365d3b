// A raw connection, for tests of what no well-made client would send.
import assert from 'node:assert/strict';
import { connect } from 'node:net';

/** A request's head. */
export function head(method, path, ...headers) {
  return [`${method} ${path} HTTP/1.1`, 'Host: localhost', ...headers, '', ''].join('\r\n');
}

export const post = (path, body, ...headers) =>
  head('POST', path, `Content-Length: ${body.length}`, ...headers) + body;

// The key is the example of RFC 6455, 1.3.
export const HANDSHAKE = {
  upgrade: 'WebSocket',
  connection: 'keep-alive, Upgrade',
  'sec-websocket-version': '13',
  'sec-websocket-key': 'dGhlIHNhbXBsZSBub25jZQ==',
};

export const headerLines = (headers) => Object.entries(headers).map((pair) => pair.join(': '));

/** A client's WebSocket frame, whose mask is zero. */
export function frame(first, payload = '') {
  const { length } = Buffer.from(payload);
  const size = length < 126 ? [0x80 | length] : [0xfe, length >> 8, length & 255];
  return Buffer.from([first, ...size, 0, 0, 0, 0, ...Buffer.from(payload)]);
}

/** It reads only while it is asked to, and never closes by itself. Text is Latin-1. */
export class RawConnection {
  #pending = '';
  #chunks;

  constructor(daemon) {
    const { hostname: host, port } = new URL(daemon.url);
    this.socket = connect({ host, port, allowHalfOpen: true, noDelay: true }).setEncoding('latin1');
    this.socket.on('error', (error) => (this.error = error));
    this.#chunks = this.socket.iterator({ destroyOnReturn: false });
  }

  /** Returns the connection, so that calls can be chained. */
  write(text) {
    this.socket.write(text, 'latin1');
    return this;
  }

  close() {
    this.socket.destroy();
  }

  /** Whether the server has reset it, which a write of nothing finds out without reading. */
  get isReset() {
    if (!this.error) this.write('');
    return Boolean(this.error);
  }

  async #fill(isEnough) {
    while (!isEnough()) {
      const { value, done } = await this.#chunks.next();
      if (done) return false;
      this.#pending += value;
    }
    return true;
  }

  /** Reads the next `length` bytes. */
  async take(length) {
    assert.ok(await this.#fill(() => this.#pending.length >= length), 'The reply was cut short.');
    const taken = this.#pending.slice(0, length);
    this.#pending = this.#pending.slice(length);
    return taken;
  }

  /** Reads through the next `mark`. Gives undefined if the server closes first. */
  async takeThrough(mark) {
    if (!(await this.#fill(() => this.#pending.includes(mark)))) return undefined;
    return this.take(this.#pending.indexOf(mark) + mark.length);
  }

  /** The next {status, head, length, body}, or undefined once the server has closed. */
  async reply({ hasBody = true } = {}) {
    const head = await this.takeThrough('\r\n\r\n');
    if (!head) return undefined;
    assert.match(head, /^HTTP\/1\.1 \d{3} /);
    const length = Number(/content-length: (\d+)/i.exec(head)?.[1] ?? 0);
    const body = await this.take(hasBody ? length : 0);
    return { status: Number(head.slice(9, 12)), head, length, body };
  }

  /** Asserts a problem with this code, and that the server then closes. Gives the problem. */
  async refusal(code) {
    const reply = await this.reply();
    assert.match(reply.head, /^Connection: close/im);
    const problem = JSON.parse(reply.body);
    assert.equal(problem.code, code, reply.body);
    assert.equal(await this.reply(), undefined);
    if (reply.status === 503) assert.match(reply.head, /^Retry-After: \d/im);
    return problem;
  }
}

/** A connection that is closed when the test ends. */
export function connectRaw(test, daemon) {
  const line = new RawConnection(daemon);
  test.after(() => line.close());
  return line;
}
