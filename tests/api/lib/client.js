// An HTTP client for the tests. It checks every reply against proto/openapi.json.
import assert from 'node:assert/strict';
import { Agent, request } from 'node:http';

import { checkReply } from './openapi.js';

function encode(body) {
  const isRaw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
  return isRaw ? body : JSON.stringify(body);
}

/** The routes under one path. Each verb asserts success, and gives the JSON or else the bytes. */
class Routes {
  get(path, headers) {
    return this.#succeed('GET', path, undefined, headers);
  }

  put(path, body, headers) {
    return this.#succeed('PUT', path, body, headers);
  }

  post(path, body, headers) {
    return this.#succeed('POST', path, body, headers);
  }

  patch(path, body, headers) {
    return this.#succeed('PATCH', path, body, headers);
  }

  delete(path, headers) {
    return this.#succeed('DELETE', path, undefined, headers);
  }

  async #succeed(method, path, body, headers) {
    const reply = await this.send(method, path, body, headers);
    assert.ok(reply.status < 300, `${method} ${path}: ${reply.status} ${reply.bytes}`);
    return reply.json ?? reply.bytes;
  }

  /** Asserts a problem with this code, and gives it. */
  async refuse(code, method, path, body, headers) {
    const reply = await this.send(method, path, body, headers);
    assert.equal(reply.json?.code, code, `${method} ${path}: ${reply.status} ${reply.bytes}`);
    return reply.json;
  }
}

/** One scene. Its paths are '', '?query' or relative, like the URLs in a manifest. */
class Scene extends Routes {
  constructor(client, name) {
    super();
    Object.assign(this, { client, name });
  }

  path(rest = '') {
    return `/v1/scenes/${this.name}${/^(\?|$)/.test(rest) ? '' : '/'}${rest}`;
  }

  send(method, path, body, headers) {
    return this.client.send(method, this.path(path), body, headers);
  }

  /** Every item of a paged list. */
  async all(path, key) {
    const items = [];
    for (let next = path; next;) {
      const page = await this.get(next);
      page[key].forEach((item) => items.push(item));
      next = page.next;
    }
    return items;
  }

  /** The digest of all that grows, without changing anything. */
  async digest() {
    return (await this.post('regenerate', { update_biomes: false })).digest;
  }
}

/** A server at `url`. `headers` go with every request. */
export class Client extends Routes {
  url = '';
  headers = {};
  #agent = new Agent({ keepAlive: true });
  #scenesMade = 0;

  /** Gives {status, headers, bytes, json}, whatever the status. */
  async send(method, path, body, headers = {}) {
    const sent = encode(body);
    const length = sent === undefined ? {} : { 'content-length': Buffer.byteLength(sent) };
    const options = {
      method,
      path,
      agent: this.#agent,
      headers: { ...length, ...this.headers, ...headers },
    };
    const response = await new Promise((resolve, reject) => {
      request(this.url, options, resolve).on('error', reject).end(sent);
    });
    const chunks = [];
    for await (const chunk of response) chunks.push(chunk);
    const bytes = Buffer.concat(chunks);
    const isJson = bytes.length > 0 && /[/+]json/.test(response.headers['content-type']);
    const json = isJson && !response.headers['content-encoding'] ? JSON.parse(bytes) : undefined;
    const reply = { status: response.statusCode, headers: response.headers, bytes, json };
    checkReply({ method, path, body }, reply);
    return reply;
  }

  scene(name) {
    return new Scene(this, name);
  }

  /** Makes a scene from this body, under a name of its own unless one is given. */
  async createScene(body, name = `scene-${++this.#scenesMade}`) {
    const scene = this.scene(name);
    await scene.put('', body);
    return scene;
  }

  hangUp() {
    this.#agent.destroy();
  }
}
