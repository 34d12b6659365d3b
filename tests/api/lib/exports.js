// Reads each kind of export as a list of {key, position, rotation, scale}, and says what the
// server's own instances should be in its axes.
import assert from 'node:assert/strict';

import { assertClose } from './checks.js';
import { openGlb } from './glb.js';

/** Where each set of axes puts the server's x, y and z, as in docs/engines.md. */
export const axes = {
  'up=y&handed=right': ([x, y, z]) => [x, y, z],
  'up=z&handed=right': ([x, y, z]) => [x, -z, y],
  'up=y&handed=left': ([x, y, z]) => [-x, y, z],
  'up=z&handed=left': ([x, y, z]) => [x, z, y],
};

export const cross = (a, b) => [1, 2, 0].map((i) => a[i] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i]);

export function rotate([x, y, z, w], v) {
  const once = cross([x, y, z], v);
  const twice = cross([x, y, z], once);
  return v.map((n, i) => n + 2 * (w * once[i] + twice[i]));
}

/** Where an instance of `GET instances` turns a direction: by its yaw, and then its lean. */
export function turnOf({ yaw, up }, [x, y, z]) {
  const [sine, cosine] = [Math.sin, Math.cos].map((f) => f((yaw * Math.PI) / 180));
  const v = [x * cosine + z * sine, y, z * cosine - x * sine];
  const axis = cross([0, 1, 0], up);
  const [once, twice] = [cross(axis, v), cross(axis, cross(axis, v))];
  return v.map((n, i) => n + once[i] + twice[i] / (1 + up[1]));
}

export function readGlb(bytes) {
  const { json, read } = openGlb(bytes);
  return (json.scenes[0].nodes ?? []).flatMap((index) => {
    const { extras, children, extensions, mesh } = json.nodes[index];
    const key = `${extras.species}/${extras.variant}`;
    if (children) {
      const nodes = children.map((child) => json.nodes[child]);
      return nodes.map((node) => ({ ...node, key, id: node.name, position: node.translation }));
    }
    const { TRANSLATION, ROTATION, SCALE } = extensions.EXT_mesh_gpu_instancing.attributes;
    const [positions, rotations, scales] = [TRANSLATION, ROTATION, SCALE].map(read);
    return positions.map((position, i) => {
      return { key, mesh, position, rotation: rotations[i], scale: scales[i] };
    });
  });
}

/** The first array of this name in some USD text. */
export function usdArray(text, name) {
  const [, items] = new RegExp(`\\[\\] ${name} = (\\[.*\\])`).exec(text);
  return JSON.parse(items.replaceAll('(', '[').replaceAll(')', ']'));
}

export function readUsda(bytes) {
  const instancers = bytes.toString().split('def PointInstancer').slice(1);
  return instancers.flatMap((text) => {
    const key = `${/species = "(.*)"/.exec(text)[1]}/${/variant = (.*)/.exec(text)[1]}`;
    const [rotations, scales] = [usdArray(text, 'orientations'), usdArray(text, 'scales')];
    assert.equal(usdArray(text, 'protoIndices').length, scales.length);
    return usdArray(text, 'positions').map((position, i) => {
      const [w, x, y, z] = rotations[i];
      return { key, position, rotation: [x, y, z, w], scale: scales[i] };
    });
  });
}

/** Each also has its cells, by title. */
export function readCsv(bytes) {
  const rows = [[]];
  for (const [, quoted, bare, end] of `${bytes}`.matchAll(
    /(?:"((?:[^"]|"")*)"|([^,"\r]*))(,|\r\n)/gy,
  )) {
    rows.at(-1).push(bare ?? quoted.replaceAll('""', '"'));
    if (end !== ',') rows.push([]);
  }
  return rows.slice(1, -1).map((cells) => {
    assert.equal(cells.length, rows[0].length);
    const row = Object.fromEntries(rows[0].map((title, i) => [title, cells[i]]));
    return {
      ...row,
      key: `${row.species}/${row.variant}`,
      position: [row.x, row.y, row.z].map(Number),
      rotation: [row.qx, row.qy, row.qz, row.qw].map(Number),
      scale: Array(3).fill(Number(row.scale)),
    };
  });
}

/** Holds what was read to `GET instances`, one for one. `unit` is how many make a metre. */
export function assertInstances(
  found,
  instances,
  { turn = (v) => v, unit = 1, origin = [0, 0] } = {},
) {
  const cellOf = (key, position) => {
    const [x, z] = [turn([1, 0, 0]), turn([0, 0, 1])].map((axis) =>
      Math.round((axis.reduce((sum, n, i) => sum + n * position[i], 0) / unit) * 1024),
    );
    return `${key} ${x} ${z}`;
  };
  const byCell = new Map(found.map((one) => [cellOf(one.key, one.position), one]));
  assert.equal(found.length, instances.length);
  for (const instance of instances) {
    const [x, y, z] = instance.position;
    const position = turn([x - origin[0], y, z - origin[1]]).map((m) => m * unit);
    const one = byCell.get(cellOf(`${instance.species}/${instance.variant}`, position));
    assert.ok(one, `${instance.id} is missing`);
    assert.equal(one.id ?? instance.id, instance.id);
    assertClose(one.position, position, 2e-5 * unit, instance.id);
    assertClose(one.scale, Array(3).fill(instance.scale), 1e-5, instance.id);
    for (const axis of [
      [1, 0, 0],
      [0, 1, 0],
    ]) {
      // JSON gives `up` to three decimals.
      assertClose(
        rotate(one.rotation, turn(axis)),
        turn(turnOf(instance, axis)),
        2e-3,
        instance.id,
      );
    }
  }
}
