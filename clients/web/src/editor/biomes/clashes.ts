// Asks whose number stands, where two people have changed the same field of a biome.
import type { FieldChanges } from '../drafts.ts';
import { isSame, type Json } from '../json-merge.ts';
import { segments } from '../ui/controls.ts';
import { confirm } from '../ui/dialog.ts';
import { h, hint } from '../ui/dom.ts';
import { Value } from '../ui/value.ts';
import { hasField, readField, textOfField, titleOfField } from './paths.ts';

/** Gives the changes that the user keeps, each from what `theirs` has. Cancelling aborts. */
async function askAboutClashes(
  title: string,
  theirs: Json,
  clashes: FieldChanges,
): Promise<FieldChanges> {
  const choices = Object.entries(clashes).map(([key, { to }]) => {
    const [label, from, isMine] = [
      titleOfField(key, theirs),
      readField(theirs, key),
      new Value(true),
    ];
    const control = hasField(theirs, key)
      ? segments(label, isMine, [
          { value: true, label: `Mine: ${textOfField(key, to)}` },
          { value: false, label: `Theirs: ${textOfField(key, from)}` },
        ])
      : hint(`They have removed it, so your ${textOfField(key, to)} is left out.`);
    return {
      key,
      change: { from, to },
      isMine,
      row: h('div.stack', {}, h('h3', {}, label), control),
    };
  });
  await confirm(
    { title, action: 'Save' },
    hint('These have been changed there too. All other changes stay, theirs and yours.'),
    choices.map(({ row }) => row),
  );
  const kept = choices.filter(({ key, isMine }) => isMine.get() && hasField(theirs, key));
  return Object.fromEntries(kept.map(({ key, change }) => [key, change]));
}

/** The changes that are to be made to `theirs`. It asks about each field that both have changed. */
export async function withoutClashes(
  title: string,
  theirs: Json,
  changes: FieldChanges,
): Promise<FieldChanges> {
  const all = Object.entries(changes);
  const agreed = all.filter(
    ([key, { from, to }]) =>
      hasField(theirs, key) && [from, to].some((one) => isSame(one, readField(theirs, key))),
  );
  const clashes = Object.fromEntries(all.filter((change) => !agreed.includes(change)));
  const kept = agreed.length < all.length && (await askAboutClashes(title, theirs, clashes));
  return { ...Object.fromEntries(agreed), ...kept };
}
