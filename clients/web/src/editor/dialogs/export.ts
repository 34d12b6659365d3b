// Saving a scene, or part of it, as a file.
//
// The file is fetched and then handed to the browser, and is not a plain link, so that the token
// stays out of URLs and a refusal is shown here.
import { type Query, catchNetworkError } from '../../api/index.ts';
import type { Session } from '../session.ts';
import { overlaps } from '../shapes.ts';
import { areaFields } from '../ui/area-fields.ts';
import * as ui from '../ui/controls.ts';
import { openForm } from '../ui/dialog.ts';
import { h, hint } from '../ui/dom.ts';
import { isRefusal } from '../ui/errors.ts';
import { saveFile } from '../ui/files.ts';
import { validationError } from '../ui/form.ts';
import { formatBytes } from '../ui/format.ts';
import { type Progress, progressBar, notify } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';

interface Format {
  label: string;
  about: string;
  route: string;
  /** The part of the file's name that follows the scene's name. */
  ending: string;
  query?: Query;
  /** Whether the file holds the whole scene, whatever rect is given. */
  isWhole?: boolean;
}

const INSTANCE_FORMATS: Format[] = [
  {
    label: 'glTF (GLB)',
    about: 'Every instance with its model, instanced if the engine can import that.',
    route: '/export.glb',
    ending: '.glb',
  },
  {
    label: 'glTF, plain nodes (GLB)',
    about: 'A node for each instance: larger, but every importer reads it.',
    route: '/export.glb',
    ending: '.glb',
    query: { instancing: false },
  },
  {
    label: 'USD (USDA)',
    about: 'Every instance with its model, in PointInstancers.',
    route: '/export.usda',
    ending: '.usda',
  },
  {
    label: 'Table (CSV)',
    about: 'A row for each instance.',
    route: '/export.csv',
    ending: '.csv',
  },
];

export const ENGINES: ui.Choice[] = [
  ['unity', 'Unity'],
  ['unreal', 'Unreal'],
  ['godot', 'Godot'],
  ['blender', 'Blender'],
];

function formatsOf(session: Session): Format[] {
  const masks = session.layers.get().map(([name]) => ({
    label: `Mask of ${name} (PNG)`,
    about: 'Its density as 16-bit grey, to paint elsewhere and drop back in.',
    route: `/layers/${name}/density`,
    ending: `-${name}.png`,
  }));
  return [
    ...INSTANCE_FORMATS,
    {
      label: 'Heightmap (PNG)',
      about: 'The ground as 16-bit grey. It notes its heights and place, to be dropped back in.',
      route: '/terrain',
      ending: '-terrain.png',
    },
    ...masks,
    {
      label: 'Source (JSON Lines)',
      about:
        'All that makes the scene, to keep in version control or as a backup. Drop it on the page to restore it.',
      route: '/source',
      ending: '.jsonl',
      isWhole: true,
    },
    {
      label: 'Pack (for a game)',
      about: 'The scene with its models and wind, from which a game grows it with no server.',
      route: '/pack',
      ending: '.spx',
      isWhole: true,
    },
  ];
}

function blobOf(response: Response, report: Progress): Promise<Blob> {
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      report(`Exporting: ${formatBytes((bytes += chunk.length))}`);
      controller.enqueue(chunk);
    },
  });
  return catchNetworkError(new Response(response.body?.pipeThrough(counter)).blob());
}

/** Refuses an export that would be an empty file. There are no `sets` for a picture of the ground. */
async function checkArea(session: Session, rect: number[], sets: string | undefined) {
  const isInverted = rect[0] >= rect[2] || rect[1] >= rect[3]; // which the server refuses
  if (isInverted) return;
  const scene = session.scene.get().rect;
  if (!overlaps(rect, scene)) {
    const [x0, z0, x1, z1] = scene;
    const extent = `from ${x0}, ${z0} to ${x1}, ${z1}`;
    throw validationError(
      `Nothing is there. Type an area in the scene, which runs ${extent}.`,
      '/rect',
    );
  }
  const query = { rect, set: sets, limit: 1 };
  const page = sets && (await session.api.call('get', '/instances', { query }));
  if (page && page.instances.length === 0 && !page.next) {
    throw validationError(
      'Nothing is there to export. Choose another area, or other contents.',
      '/rect',
    );
  }
}

export function openExport(session: Session): void {
  const formats = formatsOf(session);
  const chosen = new Value('0');
  const format = () => formats[Number(chosen.get())];
  const { name, rect } = session.scene.get();
  const area = areaFields(rect);
  const [bar, report] = progressBar();
  const about = hint();
  const [engine, set] = [new Value(''), new Value('plants')];
  const allowsStandIns = new Value(false);
  const standIns = ui.checkbox('Use stand-ins for missing models', allowsStandIns);
  const contents = h(
    'div.stack',
    {},
    ui.selectField('Engine', engine, [['', 'Any: Y up, in metres'], ...ENGINES], {
      help: 'Sets the axes and units that it imports.',
    }),
    ui.selectField('Contents', set, [
      ['plants', 'Plants, rocks and debris'],
      ['grass', 'Grass'],
      ['plants,grass', 'Both'],
    ]),
  );
  chosen.watch(() => {
    contents.hidden = !INSTANCE_FORMATS.includes(format());
    standIns.hidden = true;
    allowsStandIns.set(false);
    about.textContent = format().about;
    area.element.hidden = Boolean(format().isWhole);
  });

  async function download(signal: AbortSignal): Promise<void> {
    const { route, ending, isWhole } = format();
    const query = {
      ...format().query,
      engine: (!contents.hidden && engine.get()) || undefined,
      set: contents.hidden ? undefined : set.get(),
      stand_ins: allowsStandIns.get() || undefined,
      rect: isWhole ? undefined : area.read(),
    };
    report('Exporting');
    if (session.workspace.canEdit) await session.queryAfterOutbox();
    if (query.rect) await checkArea(session, query.rect, query.set);
    const response = await session.api.send('get', route, { query, signal });
    const blob = await blobOf(response, report);
    saveFile(blob, name + ending);
    const range = new URLSearchParams(response.headers.get('Spinifex-Image') ?? '');
    const heights =
      route === '/terrain' && ` Black is ${range.get('min')} m, and white ${range.get('max')} m.`;
    notify(`Exported ${name}${ending}, ${formatBytes(blob.size)}.${heights || ''}`);
  }

  async function submit(signal: AbortSignal): Promise<void> {
    try {
      await download(signal);
    } catch (error) {
      standIns.hidden &&= !isRefusal(error, 'missing_model');
      throw error;
    } finally {
      bar.hidden = true;
    }
  }

  const choices = formats.map(({ label }, index) => [String(index), label] as const);
  openForm(
    { title: 'Export', action: 'Export', submit },
    ui.selectField('Format', chosen, choices),
    about,
    contents,
    area.element,
    standIns,
    bar,
  );
}
