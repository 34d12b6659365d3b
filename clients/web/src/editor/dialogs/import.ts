// Bringing in a heightmap or a mask, from a file that is chosen or dropped.
import type { Query, Schemas } from '../../api/index.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { openForm } from '../ui/dialog.ts';
import { h, hint } from '../ui/dom.ts';
import { formatBytes } from '../ui/format.ts';
import { progressBar, tell, warn } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';

const TERRAIN = '';
const RAW_FORMATS = ['r8', 'r16', 'r32'];
/** The other formats hold heights of their own. */
const isRanged = (ending: string) => !['r32', 'exr', 'hgt', 'asc'].includes(ending);

/** What a file without a header cannot say about itself. */
function rawFields(ending: string): [HTMLElement[], () => Query] {
  const format = new Value(RAW_FORMATS.includes(ending) ? ending : '');
  const [width, endian] = [new Value(NaN), new Value('little')];
  const fields = [
    ui.selectField('Format', format, [
      ['', 'Tell from the file'],
      ['r8', '8 bits'],
      ['r16', '16 bits'],
      ['r32', '32-bit floats'],
    ]),
    ui.numberField('Width', width, { unit: 'px' }, { placeholder: 'Square' }),
    ui.selectField('Byte order', endian, [
      ['little', 'Little-endian'],
      ['big', 'Big-endian'],
    ]),
  ];
  const read = () => ({
    format: format.get() || undefined,
    width: width.get() || undefined,
    endian: endian.get() === 'big' ? 'big' : undefined,
  });
  return [fields, read];
}

/** `layer` is the one that it is first offered as a mask for. */
function openImport(session: Session, file: File, layer = TERRAIN): void {
  const ending = file.name.toLowerCase().split('.').at(-1) ?? '';
  const { rect } = session.scene.get();
  const [target, isFlipped] = [new Value(layer), new Value(false)];
  const [range, from, to] = [[0, 30], rect.slice(0, 2), rect.slice(2)].map((n) => new Value(n));
  const isRaw = isRanged(ending) ? ending !== 'png' : ending === 'r32';
  const [raw, readRaw] = isRaw ? rawFields(ending) : [[], () => ({})];
  const rangeField = ui.pairField('Heights', ['of black', 'of white'], range, { unit: 'm' });
  target.watch((name) => (rangeField.hidden = name !== TERRAIN || !isRanged(ending)));
  const [bar, report] = progressBar();

  async function send(signal: AbortSignal): Promise<Schemas['DensityImported']> {
    const [min, max] = rangeField.hidden ? [] : range.get();
    const place = { rect: [...from.get(), ...to.get()], flip: isFlipped.get() ? 'z' : undefined };
    const query = { ...(await session.turn()), ...readRaw(), ...place, min, max };
    const request = { path: { layer: target.get() }, query, body: file, signal };
    return target.get() === TERRAIN
      ? session.api.call('put', '/terrain', request)
      : session.api.call('put', '/layers/{layer}/density', request);
  }

  async function submit(signal: AbortSignal): Promise<void> {
    report('Importing');
    const { width, height, warnings } = await send(signal).finally(() => (bar.hidden = true));
    tell(`Imported ${file.name}, ${width} × ${height}.`);
    if (warnings.length) warn(warnings.join('\n'));
  }

  openForm(
    { title: 'Import an image', action: 'Import', submit },
    hint(`${file.name}, ${formatBytes(file.size)}`),
    ui.selectField('Use as', target, [
      [TERRAIN, 'Heightmap'],
      ...session.layers.get().map(([name]) => [name, `Mask for ${name}`] as const),
    ]),
    rangeField,
    ui.pairField('From', ['x', 'z'], from, { unit: 'm' }),
    ui.pairField('To', ['x', 'z'], to, { unit: 'm' }),
    raw,
    ui.checkbox('Flip top to bottom', isFlipped),
    bar,
  );
}

export function chooseImage(session: Session, layer?: string): void {
  const input = h('input', { type: 'file' });
  input.addEventListener(
    'change',
    () => input.files?.[0] && openImport(session, input.files[0], layer),
  );
  input.click();
}

export function acceptDrops(session: Session): void {
  const mark = (isOver: boolean) => document.body.classList.toggle('dropping', isOver);
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files');
  addEventListener('dragover', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    mark(true);
  });
  addEventListener('dragleave', (event) => event.relatedTarget ?? mark(false));
  addEventListener('drop', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    mark(false);
    const files = [...(event.dataTransfer?.files ?? [])];
    files.reverse().forEach((file) => openImport(session, file));
  });
}
