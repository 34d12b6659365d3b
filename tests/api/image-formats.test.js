// Heightmaps and masks as other programs save them, and as engines lay them.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { PNG } from 'pngjs';

import { assertClose } from './lib/checks.js';
import { isWindows } from './lib/daemon.js';
import { seededRandom } from './lib/fixtures.js';
import { picture, tiffcp, tiffOf, withTags } from './lib/pictures.js';
import { bareScene, instancesOf, paintedScene, raster, rawImage } from './lib/scenes.js';
import { sharedServer } from './lib/scenes.js';

/** The Windows build's libtiff lacks two kinds of compression. */
const unlessWindows = (how) => (isWindows ? [] : [how]);

const server = sharedServer();
const DENSITY = 'layers/vegetation/density';
const [PIXEL_SCALE, TRANSFORMATION, GDAL_METADATA, GDAL_NO_DATA] = [33550, 34264, 42112, 42113];
const LARGE = { rect: [0, 0, 512, 512] };

// It takes several tiles, and no whole number of them.
const [WIDTH, HEIGHT] = [37, 21];
const RECT = [-12, -8, 24, 12];

async function samplesOf(scene, path, query = '') {
  const bytes = await scene.get(`${path}?format=r32&${query}`);
  return Array.from({ length: bytes.length / 4 }, (_, i) => bytes.readFloatLE(4 * i));
}

const hasExr = async (scene) => (await scene.send('GET', 'terrain?format=exr')).status === 200;

/** A scene with a cell for each pixel of a mask. */
const maskScene = (width, height) =>
  bareScene(server.daemon, { rect: [0, 0, width, height], cell: 1 });

/** From 10 to 110 m over RECT. It is bilinear, so its samples give it exactly. */
function surface(seed) {
  const random = seededRandom(seed);
  const [a, b, c, d] = [0, 1, 3, 2].map((step) => 10 + 25 * step + random.below(25));
  const at = (x, z) => {
    const [u, v] = [(x - RECT[0]) / (WIDTH - 1), (z - RECT[1]) / (HEIGHT - 1)];
    return (a + (b - a) * u) * (1 - v) + (c + (d - c) * u) * v;
  };
  return { at, heights: raster(WIDTH, HEIGHT, (i, j) => at(RECT[0] + i, RECT[1] + j)) };
}

const colourOf = (count) => [16, 8, 0].map((bits) => ((Math.round(count) >> bits) & 255) / 255);
const terrainRgb = (y) => colourOf((y + 10000) * 10);
const terrarium = (y) => colourOf((y + 32768) * 256);

/** Rows of the format, the query, how far off a height may be, and the file. */
function filesOf(heights) {
  const range = 'min=10&max=110';
  const shares = heights.map((y) => (y - 10) / 100);
  const saved = (how) => picture(WIDTH, shares, how);
  const raw = (format, more = '') => `format=${format}&width=${WIDTH}&${more}`;
  const whole = (full) => shares.map((share) => Math.round(share * full));
  const [grey16, floats] = [saved('tiff'), tiffOf(WIDTH, Float32Array.from(heights))];
  const rgb = saved('tiff -type TrueColor -depth 8');
  const TILES = '-t -w 16 -l 16';
  const FLOAT = 'tiff -define quantum:format=floating-point -compress zip';
  const [BYTE, FINE] = [0.4, 0.002];
  const each = (list, make) => list.map((how) => [...make(how), how]);
  // prettier-ignore
  return [
    ['png', range, FINE, saved('png')],
    ['r8', raw('r8', range), BYTE, rawImage(whole(255), 'UInt8')],
    ['r16', raw('r16', range), FINE, rawImage(whole(65535), 'UInt16LE')],
    ['r32', raw('r32', range), FINE, rawImage(shares, 'FloatLE')],
    ['hgt', raw('hgt'), 0.501, rawImage(heights.map(Math.round), 'Int16BE')],
    ['asc', '', FINE, `ncols ${WIDTH}\nnrows ${HEIGHT}\n${heights.join(' ')}`],
    ...each(['-c none -B', '-c lzw:2 -r 5', `-c zip -B ${TILES}`, '-c packbits', '-8 -c zstd', ...unlessWindows('-8 -B -c lzma')],
      (how) => ['tiff', range, FINE, tiffcp(grey16, how)]),
    ...each(['-c none', '-c zip -B', `-c lzw:3 ${TILES}`, ...unlessWindows('-c lerc')],
      (how) => ['tiff', '', FINE, tiffcp(floats, how)]),
    ...each(['-p separate -r 8', `-p separate ${TILES}`], (how) => ['tiff', range, BYTE, tiffcp(rgb, how)]),
    ...each([Int8Array, Int16Array, Int32Array],
      (Type) => ['tiff', '', 0.501, tiffcp(tiffOf(WIDTH, Type.from(heights, Math.round)), '-B')]),
    ['tiff', '', FINE, tiffOf(WIDTH, Float64Array.from(heights))],
    ['tiff', range, 1.5, tiffcp(rgb, '-c jpeg:100 -r 16')],
    ...each(['tiff -depth 32', `${FLOAT} -depth 32`, 'tiff -flip -orient BottomLeft', 'tiff -rotate 90 -orient LeftBottom'],
      (how) => ['tiff', range, FINE, saved(how)]),
    ...each(['tiff -depth 8', 'tiff -depth 12', `${FLOAT} -depth 16`],
      (how) => ['tiff', range, BYTE, saved(how)]),
    ...each(['jpeg -quality 100', 'jpeg -quality 100 -type TrueColor -interlace JPEG'],
      (how) => ['jpeg', range, 1, saved(how)]),
    ...each(['', '-compress RLE', '-type TrueColor', '-type TrueColorAlpha -compress RLE'],
      (how) => ['tga', range, BYTE, saved(`tga -depth 8 -orient TopLeft ${how}`)]),
    ...each(['bmp -type TrueColor', 'bmp -type TrueColorAlpha', 'bmp2 -type TrueColor'],
      (how) => ['bmp', range, BYTE, saved(`${how} -depth 8`)]),
    ['terrain-rgb', 'format=terrain-rgb', 0.051, picture(WIDTH, heights.map(terrainRgb), 'png24')],
    ['terrarium', 'format=terrarium', 0.003, picture(WIDTH, heights.map(terrarium), 'png32')],
  ];
}

test('in every format, depth, order and compression, plants stand on the surface', async () => {
  const { at, heights } = surface(16);
  const scene = await paintedScene(server.daemon, { rect: RECT });
  const files = filesOf(heights);
  if (await hasExr(scene)) {
    await scene.put(`terrain?format=r32&width=${WIDTH}`, rawImage(heights, 'FloatLE'));
    files.push(['exr', '', 0.002, await scene.get('terrain?format=exr')]);
  }
  const grown = new Set();
  for (const [format, query, tolerance, file, how = ''] of files) {
    const name = `${format} ${how}`;
    const reply = await scene.put(`terrain?${query}`, file);
    assert.deepEqual([reply.format, reply.filled, reply.warnings], [format, 0, []], name);
    assertClose(await samplesOf(scene, 'terrain'), heights, tolerance, name);
    if (grown.has(format)) continue;
    grown.add(format);
    const places = (await instancesOf(scene)).map(({ position }) => position);
    assert.ok(places.length > 10, name);
    for (const [x, y, z] of places) assertClose(y, at(x, z), tolerance + 0.01, name);
  }
});

test('a palette gives its colours, and not its indices', async () => {
  const scene = await maskScene(WIDTH, 4);
  const random = seededRandom(3);
  const shares = raster(WIDTH, 4, (x) => (x < 9 ? 0.4 : random.below(6) / 5)); // a run, then none
  const pixels = shares.map((share) => [1 - share, share, 0]);
  for (const format of ['tiff', 'bmp2', 'bmp3', 'bmp', 'tga -orient TopLeft']) {
    for (const coding of ['None', 'RLE']) {
      const how = `${format} -depth 8 -type Palette -compress ${coding}`;
      await scene.put(`${DENSITY}?channel=g`, picture(WIDTH, pixels, how));
      assertClose(await samplesOf(scene, DENSITY), shares, 1e-4, how);
    }
  }
});

test('a file that is cut short is refused', async () => {
  const scene = await bareScene(server.daemon);
  const shares = surface(1).heights.map((y) => y / 110);
  for (const how of ['tiff', 'jpeg', 'tga', 'tga -compress RLE', 'bmp', 'bmp3 -type Palette']) {
    const file = picture(WIDTH, shares, `${how} -depth 8`);
    for (const size of [30, file.length >> 1, file.length - 9]) {
      const { detail } = await scene.refuse('invalid_image', 'PUT', 'terrain', file.slice(0, size));
      assert.match(detail, /cut short/, how);
    }
  }
});

test('a size past the limit, or past the bytes, is refused', async () => {
  const scene = await bareScene(server.daemon);
  const small = (how) => picture(2, [0, 0.3, 0.6, 1], `${how} -depth 8`);
  const [tiff, jpeg, tga, bmp] = ['tiff', 'jpeg', 'tga', 'bmp -type TrueColor'].map(small);
  const [tags, frame] = [tiff.readUInt32LE(4) + 2, jpeg.indexOf('ffc0', 'hex')];
  for (const [file, order, ...places] of [
    [tiff, 'LE', tags + 8, tags + 20],
    [jpeg, 'BE', frame + 5, frame + 7],
    [tga, 'LE', 12, 14],
    [bmp, 'LE', 18, 22],
  ]) {
    for (const [side, code] of [
      [16386, 'limit_exceeded'],
      [16000, 'invalid_image'],
    ]) {
      for (const at of places) file[`writeUInt16${order}`](side, at);
      await scene.refuse(code, 'PUT', 'terrain', file);
    }
  }
});

test('a picture lies as a viewer shows it', async () => {
  const scene = await maskScene(16, 8);
  const mask = raster(16, 8, (x, z) => Number(x < 8 && z < 4));
  const put = async (file) => (await scene.put(DENSITY, file), samplesOf(scene, DENSITY));
  const stored = ['', '-flop', '-rotate 180', '-flip', '-transpose', '-rotate 270', '-transverse'];
  for (const [i, turn] of [...stored, '-rotate 90'].entries()) {
    const jpeg = picture(16, mask, `jpeg -quality 100 ${turn}`);
    const tag = `011200030000000100${String(i + 1).padStart(2, '0')}0000`;
    const exif = Buffer.from(`ffe100224578696600004d4d002a000000080001${tag}00000000`, 'hex');
    const file = Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)]);
    assertClose(await put(file), mask, 0.02, `Exif ${i + 1}`);
  }
  for (const [flags, turn] of [
    [0x00, '-flip'],
    [0x30, '-flop'],
  ]) {
    const file = picture(16, mask, `tga -type TrueColor -orient TopLeft ${turn}`);
    assert.deepEqual(await put(file.fill(flags, 17, 18)), mask, `TGA ${flags}`);
  }
  for (const how of ['bmp -monochrome', 'bmp3 -colors 4', 'tiff -monochrome -compress Group4']) {
    assert.deepEqual(await put(picture(16, mask, how)), mask, how);
  }
});

test("GDAL's tags give no-data, units and the way up", async () => {
  const scene = await bareScene(server.daemon);
  const read = async (file, query = '') => {
    const { filled } = await scene.put(`terrain?${query}`, file);
    return [filled, ...(await samplesOf(scene, 'terrain'))];
  };
  const signed = (...values) => tiffOf(2, Int16Array.from(values));
  const unsigned = (...values) =>
    picture(
      2,
      values.map((value) => value / 65535),
      'tiff',
    );
  const map = { [PIXEL_SCALE]: [30, 30, 0] };
  const item = (role, value) => `<Item name="X" sample="0" role="${role}">${value}</Item>`;
  const units = { [GDAL_METADATA]: item('offset', 100) + item('scale', 0.5) };
  const southUp = { [TRANSFORMATION]: [30, 0, 0, 0, 0, 30, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1] };
  for (const [file, expected, query] of [
    [withTags(signed(7, -1, 7, 7), { [GDAL_NO_DATA]: '-1' }), [1, 7, 7, 7, 7]],
    [signed(7, -1, 7, 7), [0, 7, -1, 7, 7]],
    [withTags(signed(2, 2, 2, -9999), units), [1, 101, 101, 101, 101]],
    [withTags(signed(1, 2, 3, 4), southUp), [0, 3, 4, 1, 2]],
    [withTags(unsigned(812, 812, 812, 65535), map), [1, 812, 812, 812, 812]],
    [withTags(unsigned(0, 13107, 0, 65535), map), [0, 0, 20, 0, 100]],
    [withTags(unsigned(0, 257, 0, 0), map), [0, 0, 1, 0, 0], 'max=255'],
  ]) {
    assert.deepEqual(await read(file, query), expected);
  }

  const masked = await maskScene(2, 2);
  await masked.put(DENSITY, withTags(unsigned(0, 65535, 0, 0), { [GDAL_NO_DATA]: '0' }));
  assert.deepEqual(await samplesOf(masked, DENSITY), [0, 1, 0, 0], 'a mask keeps its bare ground');
});

test('voids that a file does not declare are filled, and counted', async () => {
  const scene = await bareScene(server.daemon);
  const holed = (gap) => raster(4, 4, (x, z) => (x === 1 && z > 1 ? gap : 300));
  const files = [-32768, -9999, 3.4e38, -3.4e38, NaN].flatMap((gap) => [
    ['format=r32', rawImage(holed(gap), 'FloatLE')],
    ['', `ncols 4\nnrows 4\nNODATA_value -1\n${holed(gap).join(' ')}`],
    ['', tiffOf(4, Float32Array.from(holed(gap)))],
  ]);
  for (const [query, file] of [
    ...files,
    ['format=hgt', rawImage(holed(-9999), 'Int16BE')],
    ['', tiffOf(4, Int16Array.from(holed(-32768)))],
    ['format=terrarium', picture(4, holed(-32768).map(terrarium), 'png24')],
    ['format=terrain-rgb', picture(4, holed(-10000).map(terrainRgb), 'png24')],
  ]) {
    const { filled, holes, low, high } = await scene.put(`terrain?${query}`, file);
    assert.deepEqual([filled, holes, low, high], [2, 0, 300, 300], query);
  }
});

test('voids=hole leaves holes, which go out and come back', async () => {
  const [scene, copy] = [await paintedScene(server.daemon), await paintedScene(server.daemon)];
  const heights = raster(9, 9, (x, z) => (x < 3 && z < 2 ? NaN : 20 + x));
  const reply = await scene.put('terrain?format=r32&voids=hole', rawImage(heights, 'FloatLE'));
  assert.deepEqual([reply.filled, reply.holes], [0, 6]);
  assert.deepEqual(await instancesOf(scene, 'rect=-32,-32,-16,-24'), []);
  assert.notDeepEqual(await instancesOf(scene, 'rect=16,-32,32,-24'), []);
  for (const format of ['r32', 'asc', 'hgt', ...((await hasExr(scene)) ? ['exr'] : [])]) {
    const { bytes, headers } = await scene.send('GET', `terrain?format=${format}`);
    await copy.delete('terrain');
    await copy.put(`terrain?${headers['spinifex-image']}`, bytes);
    assert.deepEqual(await samplesOf(copy, 'terrain'), heights, format);
  }
  assert.equal((await scene.get('terrain?format=r16&min=0')).readUInt16LE(0), 0);

  const masked = await maskScene(2, 1);
  await masked.put(`${DENSITY}?format=r32&width=2&voids=hole`, rawImage([NaN, 1], 'FloatLE'));
  assert.deepEqual(await samplesOf(masked, DENSITY), [0, 1]);
});

test('floats from 0 to 1 are scaled by min and max, and asked about without', async () => {
  const scene = await bareScene(server.daemon, LARGE);
  const shares = [0, 0.25, 0.5, 1];
  const file = rawImage(shares, 'FloatLE');
  for (const query of ['', 'min=5']) {
    const problem = await scene.refuse('invalid_image', 'PUT', `terrain?format=r32&${query}`, file);
    assert.deepEqual(problem.parameters, ['min', 'max']);
  }
  await scene.put('terrain?format=r32&min=100&max=500', file);
  assert.deepEqual(await samplesOf(scene, 'terrain'), [100, 200, 300, 500]);
  assert.deepEqual(await samplesOf(scene, 'terrain', 'min=100&max=500'), shares);

  assert.deepEqual((await scene.put('terrain?format=r32&min=0&max=1', file)).warnings, []);
  const { bytes, headers } = await scene.send('GET', 'terrain?format=r32');
  assert.equal((await scene.put(`terrain?${headers['spinifex-image']}`, bytes)).high, 1);

  const small = await scene.put('terrain?format=r32&rect=0,0,8,8', file);
  assert.match(small.warnings.join(), /taken for metres/);
  const metres = await scene.put('terrain?format=r32&max=9', rawImage([0, 5, 9, 7], 'FloatLE'));
  assert.match(metres.warnings.join(), /If it holds metres/);
});

test('a mask of one colour is read by its alpha, and any other by its first', async () => {
  const scene = await maskScene(3, 2);
  const drawing = [0, 0.2, 0.4, 1, 1, 0];
  const read = async (pixel, how, query = '') => {
    const { channel } = await scene.put(`${DENSITY}?${query}`, picture(3, drawing.map(pixel), how));
    return [channel, await samplesOf(scene, DENSITY)];
  };
  const white = (a) => [1, 1, 1, a];
  const formats = ['png32', 'png64', 'png', 'tiff', 'tga -orient TopLeft', 'bmp'];
  for (const [pixel, how] of [
    ...formats.map((format) => [white, format]),
    [(a) => [0, 0, 0, a], 'png32'],
    [(a) => [0.2 * a, 0.8 * a, 0.4 * a, a], 'png32'],
    [(a) => (a ? [0.2, 0.8, 0.4, a] : [1, 1, 1, 0]), 'png32'],
    [(a) => [a === 0.2 ? 0.51 : 0.5, 0.8, 0, a], 'png32'],
    [(a) => [0.2, 0.8, 0.4, a], 'tiff -define tiff:alpha=associated'],
  ]) {
    const [channel, samples] = await read(pixel, how);
    assert.equal(channel, 'a', how);
    assertClose(samples, drawing, 1e-4, how);
  }
  const splat = (v) => [v, 1 - v, 0.6, v === 1 ? 0.2 : 0.8];
  for (const pixel of [splat, (v) => [v, v, v, v ? 1 : 0], (v) => [v, 0, 0, v ? 0 : 1]]) {
    assertClose((await read(pixel, 'png32'))[1], drawing, 1e-4);
  }
  for (const how of ['png32', 'tiff', 'tga -orient TopLeft', 'bmp']) {
    for (const [i, name] of [...'rgba'].entries()) {
      const expected = drawing.map((v) => splat(v)[i]);
      assertClose((await read(splat, how, `channel=${name}`))[1], expected, 1e-4, how + name);
    }
  }
  for (const file of [picture(3, drawing, 'png'), 'ncols 1\nnrows 1\n1']) {
    const problem = await scene.refuse('invalid_image', 'PUT', `${DENSITY}?channel=a`, file);
    assert.deepEqual(problem.parameters, ['channel']);
  }
});

test('a colour picture is no terrain, until it is told how to read it', async () => {
  const scene = await bareScene(server.daemon);
  const pixels = raster(8, 8, () => [0.2, 0.6, 0.4]);
  for (const how of ['png24', 'png8', 'tiff', 'jpeg -quality 100', 'tga', 'bmp']) {
    const file = picture(8, pixels, how);
    const { detail, parameters } = await scene.refuse('invalid_image', 'PUT', 'terrain', file);
    assert.match(detail, /'format'.*'channel'/);
    assert.deepEqual(parameters, ['format', 'channel']);
    assertClose((await scene.put('terrain?channel=g', file)).high, 60, 0.5, how);
  }
  await scene.refuse(
    'invalid_image',
    'PUT',
    'terrain?format=terrarium',
    picture(8, pixels, 'jpeg'),
  );
  await scene.refuse('invalid_parameter', 'GET', 'terrain?format=tiff');
});

// Each engine's ground axes and height from a row of its CSV, in metres, and whether a file's first
// row lies at the greatest of the second axis. Its first column is at the least of the first.
const engines = {
  unity: { place: ({ x, y, z }) => [x, z, y], startsAtTop: (format) => format === 'png' },
  unreal: { place: ({ x, y, z }) => [x / 100, y / 100, z / 100], startsAtTop: () => false },
  godot: { place: ({ x, y, z }) => [x, z, y], startsAtTop: () => false },
  blender: { place: ({ x, y, z }) => [x, y, z], startsAtTop: () => true },
};

for (const [engine, { place, startsAtTop }] of Object.entries(engines)) {
  test(`${engine} finds plants on its own terrain and mask, and gets its files back`, async () => {
    const scene = await paintedScene(server.daemon, { rect: [-16, -16, 16, 16], cell: 1 });
    const corners = [0, 13107, 39321, 65535];
    const mask = raster(32, 32, (i, j) => (i < 16 && j < 16 ? 65535 : 0));
    for (const format of ['r16', 'png']) {
      const query = `engine=${engine}&format=${format}`;
      for (const [path, width, samples] of [
        [`terrain?${query}&min=0&max=5`, 2, corners],
        [`${DENSITY}?${query}`, 32, mask],
      ]) {
        const [raw, shares] = [rawImage(samples, 'UInt16LE'), samples.map((s) => s / 65535)];
        await scene.put(path, format === 'png' ? picture(width, shares, 'png') : raw);
        const back = await scene.get(path);
        const { data } = format === 'png' ? PNG.sync.read(back, { skipRescale: true }) : {};
        if (data) assert.deepEqual([...data.filter((_, i) => i % 4 === 0)], samples);
        else assert.ok(back.equals(raw));
      }
      const csv = String(await scene.get(`export.csv?engine=${engine}&set=plants,grass`));
      const [names, ...rows] = csv
        .trim()
        .split(/\r?\n/)
        .map((line) => line.split(','));
      assert.ok(rows.length > 20);
      for (const row of rows) {
        const [a, b, up] = place(Object.fromEntries(names.map((name, i) => [name, +row[i]])));
        const [u, v] = [(a + 16) / 32, (startsAtTop(format) ? 16 - b : b + 16) / 32];
        assertClose(up, u * (1 - v) + (3 + 2 * u) * v, 0.01, format);
        assert.ok(u < 0.6 && v < 0.6, 'in the painted quarter');
      }
    }
  });
}

test("an EXR's data window lies where it is in its display window", async (t) => {
  const [scene, source] = [await maskScene(8, 8), await maskScene(3, 2)];
  if (!(await hasExr(scene))) return t.skip('this build has no EXR');
  await source.post('paint', { layer: 'vegetation', fill: {} });
  const framed = async (...frame) => {
    const file = await source.get(`${DENSITY}?format=exr`);
    const name = 'displayWindow\0box2i\0';
    frame.forEach((edge, i) =>
      file.writeInt32LE(edge, file.indexOf(name) + name.length + 4 + 4 * i),
    );
    return file;
  };
  await scene.put(DENSITY, await framed(-4, -1, 3, 6));
  const painted = raster(8, 8, (x, z) => Number(x >= 4 && x < 7 && z >= 1 && z < 3));
  assert.deepEqual(await samplesOf(scene, DENSITY), painted);
  for (const [query, rect] of [
    ['', [4, 1, 6, 2]],
    ['flip=xz', [2, 6, 4, 7]],
  ]) {
    await scene.delete('terrain');
    await scene.put(`terrain?${query}`, await framed(-4, -1, 4, 7));
    assert.deepEqual((await scene.get('')).terrain[0].rect, rect);
  }
});

test('an exported grid has square cells, whose values lie where its header says', async () => {
  const { at, heights } = surface(2);
  const scene = await bareScene(server.daemon, { rect: RECT, cell: 0.7 });
  await scene.put(`terrain?format=r32&width=${WIDTH}`, rawImage(heights, 'FloatLE'));
  for (const query of ['', 'width=8', 'height=4', 'width=5&height=9']) {
    assert.match(String(await scene.get(`${DENSITY}?format=asc&${query}`)), /\ncellsize/);
    const lines = String(await scene.get(`terrain?format=asc&${query}`)).split('\n');
    const head = Object.fromEntries(lines.slice(0, 6).map((line) => line.split(/ +/)));
    const [columns, rows, cell] = [head.ncols, head.nrows, head.cellsize].map(Number);
    assert.ok((columns - 1) * cell > WIDTH - 1.001 && (rows - 1) * cell > HEIGHT - 1.001);
    const expected = raster(columns, rows, (i, j) => {
      const [x, z] = [+head.xllcenter + i * cell, -head.yllcenter - (rows - 1 - j) * cell];
      return at(Math.min(x, RECT[2]), Math.min(z, RECT[3]));
    });
    assertClose(lines.slice(6).join(' ').trim().split(' ').map(Number), expected, 1e-3, query);
  }
});
