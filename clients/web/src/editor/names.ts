// The names of scenes, layers, biomes, species and models.
import { validationError } from './ui/form.ts';

const LONGEST = 64;

/** The name without space around it. One that cannot be used is refused at the field `pointer`. */
export function checkedName(text: string, pointer = 'name'): string {
  const name = text.trim();
  if (/^[A-Za-z\d][\w.-]*$/.test(name) && name.length <= LONGEST) return name;
  const rule = `up to ${LONGEST} letters, digits, dots, hyphens and underscores, with no spaces.`;
  throw validationError(
    name ? `'${name}' is not a name. Type ${rule}` : `Type a name of ${rule}`,
    pointer,
  );
}

export function nameTaken(pointer = 'name'): Error {
  return validationError('That name is taken. Choose another.', pointer);
}

/** A name that is made of any text: "Río gum (old)" gives "rio-gum-old". It may be empty. */
export function nameFrom(text: string): string {
  const words = text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
  return (words.match(/[a-z\d]+/g) ?? []).join('-').slice(0, LONGEST);
}

/** A file's name without its ending. That stays as it is if it can, since species may use it. */
export function nameOfFile({ name }: File): string {
  const stem = name.replace(/\.[^.]*$/, '');
  return /^[A-Za-z\d][\w.-]{0,63}$/.test(stem) ? stem : nameFrom(stem);
}

/** `stem` and then `ending`, shortened to fit, and numbered if it is among those taken. */
export function freeName(stem: string, taken: readonly string[], ending = ''): string {
  for (let count = 1; ; count++) {
    const end = count === 1 ? ending : `${ending}-${count}`;
    const name = stem.slice(0, LONGEST - end.length) + end;
    if (!taken.includes(name)) return name;
  }
}
