// Asks whose number stands, where two people have changed the same field of a biome.
import { hasField, labelOfField, readField } from './paths.ts';
import type { FieldChanges } from '../drafts.ts';
import { isObject, type Json } from '../json-merge.ts';
import { segments } from '../ui/controls.ts';
import { confirm } from '../ui/dialog.ts';
import { h, hint } from '../ui/dom.ts';
import { commonName, toLabel } from '../ui/format.ts';
import { Value } from '../ui/value.ts';

function textOf(value: unknown): string {
  if (isObject(value)) {
    const members = Object.entries(value).map(([name, one]) => `${toLabel(name)} ${textOf(one)}`);
    return members.join(', ').toLowerCase();
  }
  return value === undefined ? 'the default' : [value].flat().map(String).join(' to ');
}

function titleOf(biome: Json, key: string): string {
  const [, id] = /^species\/([^/]+)/.exec(key) ?? [];
  const name = id && ((readField(biome, `species/${id}/name`) as string | undefined) ?? id);
  return name ? `${commonName(name)}: ${labelOfField(key)}` : labelOfField(key);
}

/** Gives the changes that the user keeps, each from what `theirs` has. Cancelling aborts. */
export async function askAboutClashes(
  name: string,
  theirs: Json,
  clashes: FieldChanges,
): Promise<FieldChanges> {
  const choices = Object.entries(clashes).map(([key, { to }]) => {
    const [title, from, isMine] = [titleOf(theirs, key), readField(theirs, key), new Value(true)];
    const control = hasField(theirs, key)
      ? segments(title, isMine, [
          { value: true, label: `Mine: ${textOf(to)}` },
          { value: false, label: `Theirs: ${textOf(from)}` },
        ])
      : hint(`They have removed it, so your ${textOf(to)} is left out.`);
    return {
      key,
      change: { from, to },
      isMine,
      row: h('div.stack', {}, h('h3', {}, title), control),
    };
  });
  await confirm(
    { title: `Someone else has changed ${name}`, action: 'Save' },
    hint('You both changed these. All their other changes stay, and so do yours.'),
    choices.map(({ row }) => row),
  );
  const kept = choices.filter(({ key, isMine }) => isMine.get() && hasField(theirs, key));
  return Object.fromEntries(kept.map(({ key, change }) => [key, change]));
}
