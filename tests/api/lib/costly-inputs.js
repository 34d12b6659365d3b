// Small inputs that would take much memory or time to process.
import { deflateSync } from 'node:zlib';

import crc from 'pngjs/lib/crc.js';

const big32 = (number) => Buffer.from(Uint32Array.of(number).buffer).reverse();
const little32 = (...numbers) => Buffer.from(Int32Array.from(numbers).buffer);

function chunk(type, data) {
  const named = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([big32(data.length), named, big32(crc.crc32(named))]);
}

/** Black, at one bit a pixel: the largest takes 33 KB. */
export function blackPng(width, height) {
  const rows = Buffer.alloc((1 + Math.ceil(width / 8)) * height);
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.concat([big32(width), big32(height), Buffer.of(1, 0, 0, 0, 0)])),
    chunk('IDAT', deflateSync(rows)),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

/** The header of a square, zipped EXR with so many channels of floats, and no pixels. */
export function exrHeader(side, channels) {
  const attribute = (name, type, value) =>
    Buffer.concat([Buffer.from(`${name}\0${type}\0`), little32(value.length), value]);
  const channel = (_, i) => Buffer.concat([Buffer.from(`c${1000 + i}\0`), little32(2, 0, 1, 1)]);
  const list = Buffer.concat([...Array.from({ length: channels }, channel), Buffer.of(0)]);
  const one = Buffer.from(Float32Array.of(1).buffer);
  return Buffer.concat([
    little32(20000630, 2),
    attribute('channels', 'chlist', list),
    attribute('compression', 'compression', Buffer.of(3)),
    attribute('dataWindow', 'box2i', little32(0, 0, side - 1, side - 1)),
    attribute('displayWindow', 'box2i', little32(0, 0, side - 1, side - 1)),
    attribute('lineOrder', 'lineOrder', Buffer.of(0)),
    attribute('pixelAspectRatio', 'float', one),
    attribute('screenWindowCenter', 'v2f', Buffer.alloc(8)),
    attribute('screenWindowWidth', 'float', one),
    Buffer.alloc(1 + 8 * side),
  ]);
}

/** A source file with these lines added before its last. */
export function withLines(source, lines) {
  const text = source.toString();
  const end = text.lastIndexOf('{"end"');
  return text.slice(0, end) + lines + text.slice(end);
}

/** A stroke's points, which go to and fro along one line. */
export function retraced(count, length) {
  return Array.from({ length: count }, (_, i) => [(i % 2) * length, 0]);
}
