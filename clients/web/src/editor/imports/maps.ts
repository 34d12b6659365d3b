// Using a file as a heightmap or a mask. An answer that is left empty is left to the server.
import type { Query, Schemas } from '../../api/index.ts';
import { ENGINES } from '../dialogs/export.ts';
import type { Session } from '../session.ts';
import { areaFields } from '../ui/area-fields.ts';
import * as ui from '../ui/controls.ts';
import { type Child, h } from '../ui/dom.ts';
import { pluralize, rounded } from '../ui/format.ts';
import { Value } from '../ui/value.ts';
import { type FileUse, hidden, ifGiven } from './file-use.ts';

type Imported = Schemas['DensityImported' | 'TerrainImported'];

/** Only those that a file's bytes may not tell. */
const FORMATS: ui.Choice[] = [
  ['', 'Tell from the file'],
  ['terrain-rgb', 'Map tile: Mapbox Terrain-RGB'],
  ['terrarium', 'Map tile: Terrarium'],
  ['r8', 'Raw, 8 bits'],
  ['r16', 'Raw, 16 bits'],
  ['r32', 'Raw, 32-bit floats'],
  ['hgt', 'SRTM'],
];
const CHANNELS: ui.Choice[] = [
  ['', 'Tell from the file'],
  ['r', 'Red'],
  ['g', 'Green'],
  ['b', 'Blue'],
  ['a', 'Alpha'],
];
const FLIPS: ui.Choice[] = [
  ['', 'As the file or engine says'],
  ['false', 'No'],
  ['z', 'Top to bottom'],
  ['x', 'Left to right'],
  ['xz', 'Both ways'],
];
const BYTE_ORDERS: ui.Choice[] = [
  ['', 'Little-endian'],
  ['big', 'Big-endian'],
];
const VOIDS: ui.Choice[] = [
  ['', 'Fill them smoothly'],
  ['hole', 'Leave holes'],
];

function summaryOf(reply: Imported): string {
  const { width, height, channel, filled, holes } = reply;
  return [
    `${width} × ${height}`,
    'low' in reply && `from ${rounded(reply.low)} to ${rounded(reply.high)} m high`,
    channel && `from its ${CHANNELS.find(([key]) => key === channel)?.[1].toLowerCase()}`,
    filled && `with ${pluralize(filled, 'void')} filled`,
    holes && reply.format !== 'glb' && `with ${pluralize(holes, 'hole')}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** The fields that heightmaps and masks share. `rect` is the area that it first covers. */
function imageForm(session: Session, file: File, rect?: number[]) {
  const ending = /\.(r8|r16|r32)$/i.exec(file.name)?.[1].toLowerCase();
  const [format, width] = [new Value(ending ?? ''), new Value(NaN)];
  const [channel, engine, flip, endian, voids] = ['', '', '', '', ''].map((key) => new Value(key));
  const isPlaced = new Value(rect !== undefined);
  const area = areaFields(rect ?? session.scene.get().rect);
  isPlaced.watch((isOn) => (area.element.hidden = !isOn));
  const voidsField = hidden(ui.selectField('Voids', voids, VOIDS));
  const fields: Child = [
    ui.selectField('Channel', channel, CHANNELS, { pointer: '?channel' }),
    ui.selectField('Engine', engine, [['', 'None'], ...ENGINES], {
      help: 'Lays the file as that engine does.',
    }),
    voidsField,
    ui.checkbox('Choose the area that it covers', isPlaced),
    area.element,
    h(
      'details',
      {},
      h('summary', {}, 'Format and layout'),
      h(
        'div.stack',
        {},
        ui.selectField('Format', format, FORMATS, { pointer: '?format' }),
        ui.numberField(
          'Width',
          width,
          { unit: 'px', pointer: '?width' },
          { placeholder: 'For a raw file' },
        ),
        ui.selectField('Byte order', endian, BYTE_ORDERS),
        ui.selectField('Flip', flip, FLIPS),
      ),
    ),
  ];
  const query = (): Query => {
    const choices = Object.entries({ format, channel, engine, flip, endian, voids });
    return {
      ...Object.fromEntries(choices.map(([name, value]) => [name, value.get() || undefined])),
      width: ifGiven(width.get()),
      rect: isPlaced.get() ? area.read() : undefined,
    };
  };
  const outcomeOf = (reply: Imported) => {
    voidsField.hidden &&= !reply.filled;
    return { ...reply, summary: summaryOf(reply) };
  };
  return { fields, query, outcomeOf };
}

/** The field for a heightmap's name, and the request that goes by it. */
function naming(session: Session, file: File, first = '') {
  const name = new Value(first);
  const help = 'With a name, it replaces only the heightmap of that name.';
  const field = ui.textField(
    'Name',
    name,
    { pointer: 'invalid_name', help },
    { placeholder: 'Optional' },
  );
  const put = (query: Query, signal: AbortSignal) => {
    const heightmap = name.get().trim();
    const request = { path: { heightmap }, query, body: file, signal };
    return heightmap
      ? session.api.call('put', '/heightmaps/{heightmap}', request)
      : session.api.call('put', '/terrain', request);
  };
  return { field, put };
}

export function asHeightmap(session: Session, file: File, old?: Schemas['Heightmap']): FileUse {
  const [image, name] = [imageForm(session, file, old?.rect), naming(session, file, old?.name)];
  const heights = new Value([NaN, NaN]);
  const heightsField = ui.pairField('Heights', ['of black', 'of white'], heights, {
    unit: 'm',
    pointer: '?min',
    placeholders: ['Black, or 0', 'White, or 1'],
    help: 'Leave these empty for a file that holds metres.',
  });
  return {
    fields: [name.field, heightsField, image.fields],
    async send(query, signal) {
      const [min, max] = heights.get().map(ifGiven);
      return image.outcomeOf(await name.put({ ...query, ...image.query(), min, max }, signal));
    },
  };
}

/** A mesh lies where its own coordinates say, so it takes little. */
export function asGroundMesh(session: Session, file: File, old?: Schemas['Heightmap']): FileUse {
  const [name, width] = [naming(session, file, old?.name), new Value(NaN)];
  const options = { pointer: '?width', help: 'How many heights are taken across the mesh.' };
  return {
    fields: [
      name.field,
      ui.numberField('Width', width, options, { placeholder: 'To suit the mesh' }),
    ],
    async send(query, signal) {
      const reply = await name.put({ ...query, width: ifGiven(width.get()) }, signal);
      return { ...reply, summary: summaryOf(reply) };
    },
  };
}

export function asMask(session: Session, file: File, layer: string): FileUse {
  const image = imageForm(session, file);
  return {
    fields: image.fields,
    async send(query, signal) {
      const request = {
        path: { layer },
        query: { ...query, ...image.query() },
        body: file,
        signal,
      };
      return image.outcomeOf(await session.api.call('put', '/layers/{layer}/density', request));
    },
  };
}
