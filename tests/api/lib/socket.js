// Reads a scene's stream over a WebSocket.
import { on, once } from 'node:events';

import WebSocket from 'ws';

import { checkMessage } from './openapi.js';

/** As `subscribe` in events.js, with `socket`, `send`, and `closed`, which gives [code, reason]. */
export async function subscribeBySocket(scene, query = '', headers = {}) {
  const { url, headers: usual } = scene.client;
  const socket = new WebSocket(url.replace('http', 'ws') + scene.path(`stream${query}`), {
    headers: { ...usual, ...headers },
  });
  const texts = on(socket, 'message');
  const closed = new Promise((resolve) => {
    socket.once('close', (code, reason) => {
      socket.emit('message'); // which marks the end for `next`
      resolve([code, reason.toString()]);
    });
  });
  await once(socket, 'open');
  return {
    socket,
    closed,
    async next(type) {
      for (;;) {
        const [text] = (await texts.next()).value;
        const message = text && JSON.parse(text);
        if (message) checkMessage(message);
        if (!message || !type || message.type === type) return message;
      }
    },
    send: (message) => socket.send(JSON.stringify(message)),
    close: () => socket.terminate(),
  };
}
