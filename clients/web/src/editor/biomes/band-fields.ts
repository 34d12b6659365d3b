// The fields of a band, which a biome writes as [min, max], or as an object that may say more.
// It keeps the form that it has, unless it is given something that only an object can hold.
import { isObject } from '../json-merge.ts';
import { numberInput, select, showNumber } from '../ui/controls.ts';
import { toLabel } from '../ui/format.ts';
import { Value } from '../ui/value.ts';
import { labelOf } from './paths.ts';
import { type FormContext, numberIn, rowOf, type Schema, type Slot } from './slot.ts';

type Typed = ReturnType<typeof numberIn>;

interface Band {
  min?: Typed;
  max?: Typed;
  soft_edge?: Typed | Typed[];
  /** What a yaw is measured from. */
  from?: string;
}

function bandIn(slot: Slot): Band {
  const value = slot.get();
  const [min, max] = Array.isArray(value) ? (value as number[]) : [];
  return isObject(value) ? value : { min, max };
}

/** `usual` is what an end that is left empty stands for. */
function change(slot: Slot, members: Band, usual: number[] = []): void {
  const given = Object.entries({ ...bandIn(slot), ...members }).filter(
    ([, it]) => it !== undefined,
  );
  const band: Band = Object.fromEntries(given);
  const pair = [band.min, band.max].map((end, i) => (end === undefined ? usual.at(i) : end));
  const saysMore = band.soft_edge !== undefined || band.from !== undefined;
  const isPair = !saysMore && !pair.includes(undefined) && !isObject(slot.stored());
  slot.set(given.length === 0 ? undefined : isPair ? pair : band);
}

/** The second row, for the soft edge or for what a yaw is from, is shown once the band is given. */
export function bandFields(context: FormContext, slot: Slot, schema: Schema): HTMLElement[] {
  const usual = schema.default as number[] | undefined;
  const { from: origin, soft_edge: edge = {} } = schema.properties ?? {};
  const label = labelOf(slot.names);
  const moreLabel = `${label} ${origin ? 'from' : 'soft edge'}`;

  const input = (name: string, placeholder: string | number, take: () => void) =>
    numberInput(take, { 'aria-label': name, title: name, placeholder, oninput: take });
  const takeEnds = () => change(slot, { min: numberIn(ends[0]), max: numberIn(ends[1]) }, usual);
  const ends = ['min', 'max'].map((end, i) =>
    input(`${label} ${end}`, usual?.[i] ?? 'Any', takeEnds),
  );
  const takeEdges = () => {
    const [low, high] = edges.map(numberIn);
    change(slot, { soft_edge: high === undefined ? low : [low ?? 0, high] }, usual);
  };
  const edges = [
    input(`${moreLabel} at min`, 'Usual', takeEdges),
    input(`${moreLabel} at max`, 'Same', takeEdges),
  ];
  const from = new Value(bandIn(slot).from ?? '');
  from.onChange(
    (name) =>
      name !== (bandIn(slot).from ?? '') && change(slot, { from: name || undefined }, usual),
  );

  const choices = origin?.enum?.map((name) => [name, toLabel(name)] as const);
  const more = choices ? [select(from, [['', 'Usual'], ...choices])] : edges;
  const pointer = `${slot.pointer}/soft_edge ${slot.pointer}/from`;
  const second = rowOf(context, slot, edge, more, { label: moreLabel, pointer });
  context.watch(() => {
    const band = bandIn(slot);
    [band.min, band.max].forEach((end, i) => showNumber(ends[i], end ?? NaN));
    edges.forEach((one, i) => showNumber(one, [band.soft_edge].flat()[i] ?? NaN));
    from.set(band.from ?? '');
    second.hidden = slot.get() === undefined && !second.contains(document.activeElement);
  });
  return [rowOf(context, slot, schema, ends), second];
}
