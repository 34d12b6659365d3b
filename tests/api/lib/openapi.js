// Holds replies, stream messages and accepted request bodies to proto/openapi.json.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

import Ajv from 'ajv/dist/2020.js';

export const document = JSON.parse(
  readFileSync(new URL('../../../proto/openapi.json', import.meta.url)),
);

/** A copy for ajv. The document lets replies grow, but here an undocumented member is a fault. */
function closed(schema) {
  return JSON.parse(JSON.stringify(schema), (key, value) => {
    if (key === '$ref') return value.replace('#/components/schemas/', '');
    const isOpen = value?.type === 'object' && value.properties;
    return isOpen ? { additionalProperties: false, ...value } : value;
  });
}

const ajv = new Ajv({ strictTypes: false });
for (const [name, schema] of Object.entries(document.components.schemas)) {
  ajv.addSchema(closed(schema), name);
}

const validators = new Map();

function checkValue(schema, value, what) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(closed(schema)));
  const validate = validators.get(schema);
  if (!validate(value)) {
    const faults = validate.errors.map(
      (error) => `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`,
    );
    const sample = JSON.stringify(value).slice(0, 600);
    assert.fail(`${what} departs from openapi.json: ${faults.join('; ')}\n${sample}`);
  }
}

const routes = Object.entries(document.paths).map(([template, item]) => ({
  pattern: new RegExp(`^${template.replaceAll('.', '\\.').replace(/{\w+}/g, '[^/]+')}(\\?|$)`),
  item,
}));

export function operationOf({ method, path }) {
  const item = routes.find(({ pattern }) => pattern.test(path))?.item;
  return item?.[method === 'HEAD' ? 'get' : method.toLowerCase()];
}

function responseOf(operation, status) {
  const { responses } = document.components;
  const response = status >= 400 ? responses.Problem : operation.responses[status];
  return response?.$ref ? responses[response.$ref.split('/').at(-1)] : response;
}

function checkRequestBody(operation, body, what) {
  const schema = operation.requestBody?.content['application/json']?.schema;
  if (schema && body !== undefined && body.length !== 0) {
    const isText = typeof body === 'string' || body instanceof Uint8Array;
    const text = isText ? new TextDecoder().decode(Buffer.from(body)) : JSON.stringify(body);
    checkValue(schema, JSON.parse(text), `The accepted body of ${what}`);
  }
}

function checkContent(response, reply, what) {
  if (!response.content) {
    assert.equal(reply.bytes.length, 0, `${what} has an undocumented body`);
    return;
  }
  const type = reply.headers['content-type']?.split(';')[0];
  assert.ok(response.content[type], `${what} has the undocumented type ${type}`);
  const { schema } = response.content[type];
  if (schema && reply.json !== undefined) {
    checkValue(schema, reply.json, what);
  } else if (schema && type === 'application/x-ndjson') {
    for (const line of reply.bytes.toString().split('\n').filter(Boolean)) {
      checkValue(schema, JSON.parse(line), what);
    }
  }
}

/** On a route that the document lacks, only problems are checked. */
export function checkReply(request, reply) {
  const operation = operationOf(request);
  if (!operation && reply.status < 400) return;
  const what = `${request.method} ${request.path.slice(0, 200)} (${reply.status})`;
  const response = responseOf(operation, reply.status);
  assert.ok(response, `${what} has an undocumented status`);
  for (const [name, { required }] of Object.entries(response.headers ?? {})) {
    assert.ok(!required || name.toLowerCase() in reply.headers, `${what} lacks ${name}`);
  }
  checkContent(response, reply, what);
  if (reply.status < 300) {
    checkRequestBody(operation, request.body, what);
  } else if (reply.status >= 400 && request.method !== 'HEAD') {
    assert.equal(reply.json.status, reply.status);
    assert.equal(reply.json.type, `urn:spinifex:problem:${reply.json.code}`);
  }
}

export function checkMessage(message) {
  checkValue(document.components.schemas.StreamMessage, message, 'A stream message');
}
