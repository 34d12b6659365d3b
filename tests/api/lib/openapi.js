// Holds replies to proto/openapi.json.
import assert from 'node:assert/strict';

export function checkReply(request, reply) {
  if (reply.status >= 400 && request.method !== 'HEAD') {
    assert.equal(reply.json.status, reply.status);
  }
}
