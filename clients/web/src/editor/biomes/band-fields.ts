// The fields of a band, which a biome writes as [min, max], or as an object that may say more.
// It keeps the form that it has, unless it is given something that only an object can hold.
import { labelOfField } from './paths.ts';
import type { DraftForm } from '../draft-form.ts';
import { isObject } from '../json-merge.ts';
import { numberInput, select, showNumber } from '../ui/controls.ts';
import { toLabel } from '../ui/format.ts';
import { Value } from '../ui/value.ts';

interface Band {
  min?: number;
  max?: number;
  soft_edge?: number | number[];
  /** What a yaw is measured from. */
  from?: string;
}

export interface BandOptions {
  /** What an end that is left empty stands for. */
  usual?: number[];
  /** The choices of `from`. A band with none has a soft edge instead. */
  origins?: string[];
}

/** The inputs of a band's two rows, and the label of the second. */
export interface BandInputs {
  ends: HTMLElement[];
  more: HTMLElement[];
  moreLabel: string;
}

const typedIn = (input: HTMLInputElement) =>
  input.value || input.validity.badInput ? input.valueAsNumber : undefined;

export function bandInputs(
  form: DraftForm,
  key: string,
  { usual, origins }: BandOptions,
  signal: AbortSignal,
): BandInputs {
  const label = labelOfField(key);
  const moreLabel = `${label} ${origins ? 'from' : 'soft edge'}`;

  function current(): Band {
    const stored = form.get(key);
    const [min, max] = Array.isArray(stored) ? (stored as number[]) : [];
    return isObject(stored) ? stored : { min, max };
  }

  function change(members: Band): void {
    const given = Object.entries({ ...current(), ...members }).filter(([, it]) => it !== undefined);
    const band: Band = Object.fromEntries(given);
    const pair = [band.min ?? usual?.[0], band.max ?? usual?.[1]];
    const saysMore = band.soft_edge !== undefined || band.from !== undefined;
    const isPair = !saysMore && !pair.includes(undefined) && !isObject(form.stored(key));
    form.set(key, given.length === 0 ? undefined : isPair ? pair : band, label);
  }

  const input = (name: string, placeholder: string | number | undefined, take: () => void) =>
    numberInput(take, { 'aria-label': name, title: name, placeholder, oninput: take });
  const takeEnds = () => change({ min: typedIn(ends[0]), max: typedIn(ends[1]) });
  const ends = ['min', 'max'].map((end, i) =>
    input(`${label} ${end}`, usual?.[i] ?? 'Any', takeEnds),
  );
  const takeEdges = () => {
    const [low, high] = edges.map(typedIn);
    change({ soft_edge: high === undefined ? low : [low ?? 0, high] });
  };
  const edges = [
    input(`${moreLabel} at min`, 'Usual', takeEdges),
    input(`${moreLabel} at max`, 'Same', takeEdges),
  ];
  const from = new Value(current().from ?? '');
  from.onChange((name) => name !== (current().from ?? '') && change({ from: name || undefined }));

  form.updates.watch(() => {
    const band = current();
    [band.min, band.max].forEach((end, i) => showNumber(ends[i], end ?? NaN));
    edges.forEach((edge, i) => showNumber(edge, [band.soft_edge].flat()[i] ?? NaN));
    from.set(band.from ?? '');
  }, signal);

  const choices = origins?.map((name) => [name, toLabel(name)] as const);
  return { ends, more: choices ? [select(from, [['', 'Usual'], ...choices])] : edges, moreLabel };
}
