// The side panel and its tabs.
import { biomePanel } from './panels/biome.ts';
import { historyPanel } from './panels/history.ts';
import { layersPanel } from './panels/layers.ts';
import { modelsPanel } from './panels/models.ts';
import { scenePanel } from './panels/scene.ts';
import { windPanel } from './panels/wind.ts';
import type { Session } from './session.ts';
import { sessionStore } from './storage.ts';
import { h, newElementId } from './ui/dom.ts';
import { toLabel } from './ui/format.ts';
import { icon } from './ui/icons.ts';
import { Value } from './ui/value.ts';
import type { Viewport } from './view/viewport.ts';

const TABS = ['layers', 'biome', 'models', 'wind', 'scene', 'history'] as const;

export function sidePanel(
  session: Session,
  viewport: Viewport,
  isShown: Value<boolean>,
): HTMLElement {
  const chosen = new Value(TABS.find((name) => name === sessionStore.get('tab')) ?? TABS[0]);
  chosen.onChange((name) => sessionStore.set('tab', name));
  const makers = {
    layers: () => layersPanel(session),
    biome: (isOpen: Value<boolean>) => biomePanel(session, viewport.quality, isOpen),
    models: (isOpen: Value<boolean>) => modelsPanel(session, viewport.quality, isOpen),
    wind: () => windPanel(session, viewport),
    scene: () => scenePanel(session),
    history: (isOpen: Value<boolean>) => historyPanel(session, viewport, isOpen),
  };

  const parts = TABS.map((name) => {
    const [id, isOpen] = [newElementId(), new Value(false)];
    const attributes = { role: 'tab', 'aria-controls': id, onclick: () => chosen.set(name) };
    const tab = h('button', attributes, icon(name), toLabel(name));
    const about = { id, role: 'tabpanel', 'aria-label': toLabel(name) };
    const panel = h('div.panel', about, makers[name](isOpen));
    chosen.watch((current) => {
      tab.setAttribute('aria-selected', String(current === name));
      tab.tabIndex = current === name ? 0 : -1;
      panel.hidden = current !== name;
    });
    for (const value of [chosen, isShown]) {
      value.watch(() => isOpen.set(isShown.get() && chosen.get() === name));
    }
    return { tab, panel };
  });

  const biomeTab = parts[TABS.indexOf('biome')].tab;
  session.scene.watch(({ outdated }) => {
    biomeTab.classList.toggle('marked', outdated);
    biomeTab.title = outdated ? 'The library has a newer biome' : '';
  });
  session.libraryBiome.onChange((name) => {
    if (!name) return;
    chosen.set('biome');
    isShown.set(true);
  });

  const onkeydown = ({ key }: KeyboardEvent) => {
    const step = { ArrowLeft: TABS.length - 1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = (TABS.indexOf(chosen.get()) + step) % TABS.length;
    chosen.set(TABS[next]);
    parts[next].tab.focus();
  };
  const tabs = parts.map(({ tab }) => tab);
  const element = h(
    'aside.dock',
    { 'aria-label': 'Side panel' },
    h('div.tabs', { role: 'tablist', onkeydown }, tabs),
    parts.map(({ panel }) => panel),
  );
  isShown.watch((isOn) => (element.hidden = !isOn));
  return element;
}
