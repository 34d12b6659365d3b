// Reads a scene's stream of Server-Sent Events.
import assert from 'node:assert/strict';
import { get } from 'node:http';

import { checkMessage } from './openapi.js';

/** Gives {headers, next, close}. `next(type)` waits for a message, and is undefined at the end. */
export async function subscribe(scene, query = '', headers = {}) {
  const { url, headers: usual } = scene.client;
  const response = await new Promise((resolve, reject) => {
    const options = { headers: { ...usual, ...headers }, agent: false };
    get(url + scene.path(`stream${query}`), options, resolve).on('error', reject);
  });
  assert.equal(response.statusCode, 200);
  const events = parse(response.setEncoding('utf8'));
  return {
    headers: response.headers,
    async next(type) {
      for (;;) {
        const { value } = await events.next();
        if (!value || !type || value.type === type) return value;
      }
    },
    close: () => response.destroy(),
  };
}

/** Each message, with the event's id as `eventId`. */
async function* parse(response) {
  let pending = '';
  for await (const text of response) {
    const blocks = (pending + text).split('\n\n');
    pending = blocks.pop();
    for (const block of blocks) {
      const fields = Object.fromEntries(
        block.split('\n').map((line) => /^(\w+): (.*)$/s.exec(line).slice(1)),
      );
      const message = JSON.parse(fields.data);
      assert.equal(message.type, fields.event);
      checkMessage(message);
      yield Object.defineProperty(message, 'eventId', { value: fields.id });
    }
  }
}
