// The ways of looking at a scene, the bar that chooses among them, and their legends.
import { type Channel, LOD_COLORS } from '../../renderer/index.ts';
import { readAddress, writeAddress } from '../address.ts';
import type { Session } from '../session.ts';
import { iconButton, segments, toggle } from '../ui/controls.ts';
import { type Child, fill, h, swatch } from '../ui/dom.ts';
import { Value } from '../ui/value.ts';
import { ARROW_HEIGHT_M, drawWindArrows, FASTEST_MPS, WIND_COLORS } from './wind-arrows.ts';
import { COLLIDER_COLOR, showColliders } from './colliders.ts';
import { showDensityCubes } from './density-cubes.ts';
import {
  type GroundPicture,
  MASK_COLOR,
  maskPicture,
  ROOT_COLORS,
  rootsPicture,
  showGroundPicture,
} from './ground-pictures.ts';
import type { Viewport } from './viewport.ts';

export const MODES = [
  { value: 'scene', label: 'Scene', shortcut: '1' },
  { value: 'density', label: 'Density', shortcut: '2' },
  { value: 'roots', label: 'Roots', shortcut: '3' },
  { value: 'colours', label: 'Colours', shortcut: '4' },
] as const;

type Mode = (typeof MODES)[number]['value'];

const CHANNELS = [
  { value: 'all', label: 'All' },
  { value: 'red', label: 'Red: mask' },
  { value: 'green', label: 'Green: part' },
  { value: 'blue', label: 'Blue: flexibility' },
] as const;

function legend(isShown: Value<boolean>, ...children: Child[]): HTMLElement {
  const element = h('div.legend.card', {}, children);
  isShown.watch((isOn) => (element.hidden = !isOn));
  return element;
}

function ramp(colors: string[], low: string, high: string): Child {
  const bar = h('span.ramp');
  bar.style.background = `linear-gradient(to right, ${colors.join()})`;
  return [h('small', {}, low), bar, h('small', {}, high)];
}

export class ViewModes {
  readonly mode = new Value<Mode>('scene');
  readonly hasArrows = new Value(false);
  readonly hasBins = new Value(false);
  readonly hasColliders = new Value(false);
  readonly element: HTMLElement;
  readonly #channel = new Value<Channel>('all');
  readonly #isMaskShown = new Value(false);
  readonly #picture = new Value<GroundPicture | undefined>(undefined);
  readonly #sets = { plants: new Value(true), grass: new Value(true) };

  constructor(
    private readonly session: Session,
    private readonly viewport: Viewport,
  ) {
    const [isDensity, isRoots] = [this.#is('density'), this.#is('roots')];
    showDensityCubes(session, viewport, isDensity);
    showColliders(session, viewport, this.hasColliders);
    showGroundPicture(session, viewport, this.#picture);
    for (const value of [this.mode, session.layer, session.scene]) {
      value.watch(() => this.#choosePicture());
    }
    viewport.overlayDrawers.push((overlay) => {
      if (this.hasArrows.get()) drawWindArrows(overlay, viewport, session.scene.get().rect);
    });
    this.mode.onChange((mode) => {
      this.#sets.plants.set(mode !== 'density');
      this.#sets.grass.set(mode !== 'density' && mode !== 'roots');
    });
    const settings = [this.mode, this.#channel, this.hasArrows, this.hasBins, this.hasColliders];
    for (const value of [...settings, ...Object.values(this.#sets)]) {
      value.onChange(() => this.#apply());
    }
    this.element = h('div.views', {}, this.#legends(isDensity, isRoots), this.#bar());
  }

  /** Takes the view from the address. */
  restore(): void {
    const words = readAddress('view')?.split(',') ?? [];
    this.mode.set(MODES.find(({ value }) => words.includes(value))?.value ?? 'scene');
    this.hasArrows.set(words.includes('wind'));
    this.hasBins.set(words.includes('bins'));
    this.hasColliders.set(words.includes('colliders'));
  }

  #is(mode: Mode): Value<boolean> {
    const value = new Value(false);
    this.mode.watch((current) => value.set(current === mode));
    return value;
  }

  /** A mask grows nothing, so while one is chosen it is shown on the ground. */
  #choosePicture(): void {
    const [{ scene, layer }, mode] = [this.session, this.mode.get()];
    const isMaskShown = mode === 'scene' && scene.get().layers[layer.get()]?.kind === 'mask';
    this.#isMaskShown.set(isMaskShown);
    this.#picture.set(mode === 'roots' ? rootsPicture : isMaskShown ? maskPicture : undefined);
  }

  #apply(): void {
    const [{ renderer }, mode] = [this.viewport, this.mode.get()];
    renderer.setShown('plants', this.#sets.plants.get());
    renderer.setShown('grass', this.#sets.grass.get());
    renderer.debug.channel = mode === 'colours' ? this.#channel.get() : undefined;
    renderer.debug.binBorders = this.hasBins.get();
    this.viewport.redraw();
    const words = [
      mode !== 'scene' && mode,
      this.hasArrows.get() && 'wind',
      this.hasBins.get() && 'bins',
      this.hasColliders.get() && 'colliders',
    ];
    writeAddress('view', words.filter(Boolean).join() || undefined);
  }

  #legends(isDensity: Value<boolean>, isRoots: Value<boolean>): Child {
    const [painted, mask] = [h('span'), h('span')];
    this.session.layer.watch((name) => fill(mask, `The mask ${name}`));
    this.session.layer.watch((name) => fill(painted, `Each cube’s side is the density of ${name}`));
    const blockers = h('span');
    this.session.scene.watch(({ species }) => {
      const hasAny = Object.values(species).some(({ collider }) => collider);
      fill(blockers, hasAny ? 'Colliders near the middle' : 'No species here has a collider');
    });
    const levels = LOD_COLORS.map((color, lod) => h('small.chip', {}, swatch(color), String(lod)));
    return h(
      'div.legends',
      {},
      legend(isDensity, painted),
      legend(this.#isMaskShown, mask, ramp(['transparent', MASK_COLOR], '0', '1')),
      legend(this.hasColliders, swatch(COLLIDER_COLOR), blockers),
      legend(isRoots, 'Root density', ramp(ROOT_COLORS, '0', '1')),
      legend(this.#is('colours'), segments('Channel', this.#channel, CHANNELS)),
      legend(
        this.hasArrows,
        `Wind at ${ARROW_HEIGHT_M} m`,
        ramp(WIND_COLORS, '0', `${FASTEST_MPS} m/s`),
      ),
      legend(
        this.hasBins,
        'Level of detail',
        levels,
        h('small', {}, 'plants outside, grass inside'),
      ),
    );
  }

  #bar(): HTMLElement {
    const { rig, isAnimated } = this.viewport;
    return h(
      'div.bar.card',
      { role: 'group', 'aria-label': 'View' },
      segments('Show', this.mode, MODES),
      h('hr'),
      toggle('arrows', 'Wind vectors', this.hasArrows, '5'),
      toggle('grid', 'Bin borders', this.hasBins, '6'),
      toggle('collider', 'Colliders', this.hasColliders, '7'),
      toggle('tree', 'Show plants', this.#sets.plants),
      toggle('grass', 'Show grass', this.#sets.grass),
      toggle('play', 'Animate the wind', isAnimated, 'K'),
      h('hr'),
      segments('Camera', rig.projection, [
        { value: 'isometric', label: 'Isometric', icon: 'isometric', shortcut: 'C' },
        { value: 'perspective', label: 'Perspective', icon: 'perspective', shortcut: 'C' },
      ] as const),
      iconButton('frame', 'Show the whole scene', () => rig.frame(), 'F'),
    );
  }
}
