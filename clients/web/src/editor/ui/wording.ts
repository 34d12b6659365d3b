// The server's messages are written for programmers. This puts them in the page's own words, by
// their code and pointer, so that none names a route, a query, a JSON key or null.
import type { ApiError, Schemas } from '../../api/index.ts';
import { toLabel } from './format.ts';

/** The field that a problem is shown at. */
export interface FieldInfo {
  label: string;
  takes: 'number' | 'text' | 'choice';
}

type Problem = ApiError['problem'];

/** A method, a route, a query, some JSON, a header, a flag, or a way to call the server. */
const PROTOCOL =
  /\b(GET|PUT|POST|PATCH|DELETE|curl|null|ETag|Authorization|If-\w+)\b|\/v1\/|\?[a-z_]+\b|\b[a-z_]+=|\{"|": |(^| )--\w|\b(the query|the URL|as the body)\b/;

/** Quoted text may be the user's own, and hold anything. */
const QUOTED = /(?<!\w)'[^']*'/g;

/** The keys and parameters that the server's sentences quote. */
const KEYS = `
  aspect bin_size biome cell channel check clump collider crown curvature endian extras footprint
  format from gathers grass height high id link low masks max min model_scale name near none
  patchiness per_hectare position rect replaces root_aversion roots scale seed sink soil_affinity
  solid spacing species tags to up voids weights width`;

/** After one of these nouns, or before one of these phrases, a quoted word is someone's name. */
const QUOTED_KEY = new RegExp(
  String.raw`(?<!\w|\b(?:layer|biome|scene|object|model|species|tag|mask|material|heightmap|sheet|column|heading|is|of|on|Move) )` +
    String.raw`'(${KEYS.trim().split(/\s+/).join('|')})'(?! is (?:not a|a mask|shipped))`,
  'g',
);

const KEY_WORDS: Partial<Record<string, string>> = {
  rect: 'area',
  endian: 'Byte order',
  replaces: 'layers that it thins',
  ...Object.fromEntries(['biome', 'cell', 'id', 'link', 'name', 'species'].map((it) => [it, it])),
};

const PHRASES: [RegExp, string][] = [
  [/No 'max' was given/g, 'No height was given for white'],
  [/'min' and 'max'/g, 'the Heights'],
  [/^'rect' is empty\..*/g, 'The area is empty. Make To greater than From, in both x and z.'],
  [/^'rect' lies/g, 'It lies'],
  [/Give 'rect' to lay/g, 'Choose the area to lay'],
  [/Widen 'rect'/g, 'Make it larger'],
  [/Give a 'rect' of/g, 'Make the scene'],
  [/, or "sets".*\./g, '.'],
  [/(?<=Lower |Widen )'spacing'(?=, or (?:widen|cut))/g, 'the Spacing'],
  [/no \?geo_origin/g, 'no Origin'],
  [/([Ll])eave out 'format'/g, '$1eave the Format to the file'],
  [/'format'/g, 'the Format'],
  [/ in the query\./g, '.'],
  [/(?<=^Line \d+) \(\S+\)(?=:)/g, ''],
  [/\b(is|be) null\b/g, '$1 empty'],
  [/Give \[min, max\], the lesser first/g, 'Type the lesser number first'],
  [/ For one plant, give 'position'\./g, ''],
  [
    /Use 1 to 64 letters.*digit\./g,
    'Type up to 64 letters, digits, dots, hyphens and underscores.',
  ],
  [/^No instance '.*/g, 'That plant no longer grows there.'],
  [
    /^That instance was placed by hand\..*/g,
    'That plant has just been pinned. Click it again to move or delete it.',
  ],
  [/^Revision \d+ cannot/g, 'That step cannot'],
  [/\b[Rr]evision (\d+)/g, 'step $1'],
  [/, or PATCH the scene's 'rect' instead/g, ', or change the extent instead'],
  [/DELETE the scene first, or PUT the file under another name/g, 'Make a new scene of it'],
  [/; POST instances\S+ forgets one/g, ''],
  [/; PUT \/v1\/models\S+ replaces it/g, ''],
  [/PUT \/v1\/models\/NAME adds one\./g, 'Drop its GLB on the page.'],
  [/PUT layers\/\S+ with .* adds it/g, 'Add it in the Layers tab'],
  [/To take the library's, name it: .*/g, 'The Biome tab shows the difference.'],
  [/so it could not be PUT back/g, 'so it could not be restored'],
  [/ \(with curl[^)]*\)/g, ''],
  [/\(the limit \w+ is (\d+)\)/g, '(the limit is $1)'],
  [/ \(the limit \w+\)/g, ''],
];

/** What to ask when a file leaves something open, after the server has said why. */
const OBJECT_QUESTIONS: Partial<Record<string, string>> = {
  columns: 'Choose which heading holds what.',
  species: "Choose the scene's species for them.",
  width: 'Type a width for roads that have none.',
  decimal: 'Choose the mark that parts decimals in this file.',
  coordinates: 'Choose what its coordinates are.',
  geo_origin: "Type the place on the map that is the scene's 0, 0.",
  prune: 'Tick the box to delete it.',
};
const IMAGE_QUESTIONS: Partial<Record<string, string>> = {
  'min max': 'Type the heights that 0 and 1 stand for: 0 and 1 if they are metres already.',
  'format channel':
    'For a map tile, choose its Format. Otherwise choose the Channel that has them.',
  'format width': 'Choose its Format, and type its Width.',
  'format width height': 'Check its Format and Width, and that it is whole and has no header.',
  width: 'Type its Width.',
};

function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.?])\s+(?=[A-Z?']|step \d)/);
}

function withPhrases(text: string): string {
  return PHRASES.reduce((all, [phrase, words]) => all.replace(phrase, words), text);
}

/** Sentences that only a programmer could act on are left out. */
function withoutProtocol(text: string): string {
  const labelled = text.replace(QUOTED_KEY, (_, key: string) => KEY_WORDS[key] ?? toLabel(key));
  return sentencesOf(labelled)
    .filter((sentence) => !PROTOCOL.test(sentence.replace(QUOTED, '')))
    .map((sentence) => sentence.replace(/^step /, 'Step '))
    .join(' ');
}

/** For a warning. */
export function inPageWords(text: string): string {
  return withoutProtocol(withPhrases(text));
}

/** The server's own cause and mend. A sentence that starts with a key is about the field. */
function cause({ detail = '', code, parameters }: Problem, field?: FieldInfo): string {
  let text = withPhrases(detail);
  if (field) {
    const subject =
      /^(Item \d+ of )?'[a-z_]+'(?= (is(?! not a| a mask)|must|has|runs|takes|needs|cannot) )/;
    text = text.replace(subject, () => field.label);
    if (field.takes === 'number') text = text.replace(/\bGive (?=a number|a whole|at )/, 'Type ');
  }
  const isImage = code === 'invalid_image';
  const question = (isImage ? IMAGE_QUESTIONS : OBJECT_QUESTIONS)[parameters?.join(' ') ?? ''];
  const isMendReplaced = question && (isImage || code === 'unknown_species');
  const kept = withoutProtocol(isMendReplaced ? sentencesOf(text)[0] : text);
  return [kept, question].filter(Boolean).join(' ');
}

type Wording = string | ((problem: Problem, field?: FieldInfo) => string);

/** The server's cause, or `otherwise` if nothing of that is fit to show. */
const causeOr =
  (otherwise: string): Wording =>
  (problem, field) =>
    cause(problem, field) || otherwise;

/** The server's first sentence, and then a mend that the page offers. */
const causeAnd =
  (mend: string): Wording =>
  (problem) =>
    `${inPageWords(sentencesOf(problem.detail ?? '')[0])} ${mend}`.trim();

function emptyField(problem: Problem, field?: FieldInfo): string {
  if (!field) return cause(problem) || 'Something is missing. Fill in each field.';
  const { label, takes } = field;
  const verbs = { number: 'Type a number', text: 'Type something', choice: 'Choose something' };
  return `${verbs[takes]} for ${label}.`;
}

const MISUNDERSTOOD = 'The server did not understand the page. Reload the page, and try again.';
const MOVED_ON = 'Someone has changed it meanwhile. Look again, and then try again.';
const BUSY = 'The server is too busy just now. Try again shortly.';
const TELL = 'Tell whoever runs it.';
const BAD_VALUE = causeOr('That value cannot be used. Try another.');
const BAD_FILE = causeOr('The file cannot be read. Export it again.');

const BY_CODE: Record<Schemas['ErrorCode'], Wording> = {
  bad_request: MISUNDERSTOOD,
  unknown_parameter: MISUNDERSTOOD,
  unknown_room: MISUNDERSTOOD,
  method_not_allowed: MISUNDERSTOOD,
  expectation_failed: MISUNDERSTOOD,
  idempotency_key_reused: MISUNDERSTOOD,
  invalid_buffer: MISUNDERSTOOD,
  not_implemented: causeOr('This server cannot do that.'),
  head_too_large: 'That is too much to ask at once. Choose fewer things, or shorter names.',

  unauthorized: ({ detail }) =>
    detail?.startsWith('The token') ? detail : 'This server needs a token. Type or paste yours.',
  forbidden_role: 'Your token does not allow that. Enter one that does, at the top right.',
  forbidden_host: `The server does not answer at this address. ${TELL}`,
  forbidden_origin: `The server does not allow pages from this address. ${TELL}`,

  missing_field: emptyField,
  wrong_type: emptyField,
  invalid_value: BAD_VALUE,
  invalid_parameter: BAD_VALUE,
  invalid_name: BAD_VALUE,
  limit_exceeded: causeOr('That is more than the server allows. Ask for less.'),
  body_too_large: 'That is larger than the server takes. Make it smaller.',

  not_found: causeOr('That is no longer there.'),
  unknown_biome: causeOr('The library has no such biome.'),
  unknown_layer: causeOr('The scene has no such layer.'),
  unknown_species: causeOr('The scene has no such species.'),
  conflict: causeOr('That does not fit what is there now.'),
  no_step: ({ detail }) =>
    detail?.includes('too far back')
      ? 'That step is too old to undo or redo.'
      : 'There is nothing to undo or redo.',
  model_in_use: causeAnd('Give those species another model first.'),
  missing_model: causeAnd('Drop its GLB on the page, or use stand-ins.'),
  unseen_changes: causeAnd('Export the scene again, and change that file.'),
  needs_generator: 'That needs a newer generator. The Scene tab offers it.',

  revision_mismatch: MOVED_ON,
  precondition_failed: MOVED_ON,
  stale_bin: MOVED_ON,
  page_expired: MOVED_ON,
  revision_expired: MOVED_ON,

  invalid_json: BAD_FILE,
  unknown_field: BAD_FILE,
  invalid_source: BAD_FILE,
  invalid_text: BAD_FILE,
  invalid_objects: BAD_FILE,
  invalid_image: BAD_FILE,
  invalid_model: BAD_FILE,

  timeout: 'The connection was too slow. Try again.',
  idempotency_key_in_use: BUSY,
  out_of_memory: BUSY,
  overloaded: BUSY,
  cancelled: 'The server is stopping. Try again once it is back.',
  disk_full: `The server's disk is full, so that was not saved. ${TELL}`,
  storage_error: `The server cannot use its disk. ${TELL}`,
  system_error: `The server has failed. ${TELL}`,
  damaged: `What the server has stored is damaged. ${TELL}`,
  newer_format: `That was stored by a newer version than this server's. ${TELL}`,
};

/** A problem with no `type` was made by the page, and so is in its words already. */
export function problemInPageWords({ message, problem }: ApiError, field?: FieldInfo): string {
  if (!problem.type || !problem.code) return message;
  const wording = BY_CODE[problem.code] ?? causeOr('The server has refused that.');
  return typeof wording === 'string' ? wording : wording(problem, field);
}
