// The small read-out of what the view costs.
import { definitionList, fill, h } from '../ui/dom.ts';
import { formatBytes, formatCount } from '../ui/format.ts';
import type { Viewport } from './viewport.ts';

const PERIOD_MS = 500;

export function statsReadout({ renderer, webgl, pacer, isBusy }: Viewport): HTMLElement {
  const element = h('div.readout', { role: 'group', 'aria-label': 'Statistics' });
  let shown = '';
  const show = () => {
    const { instances, bytesFetched } = renderer.stats;
    const pairs: [string, string][] = [
      ['instances', formatCount(instances)],
      ['draw calls', formatCount(webgl.info.render.calls)],
      ['fetched', formatBytes(bytesFetched)],
      ['a frame', `${pacer.frameMs.toFixed(0)} ms`],
    ];
    if (pairs.join() !== shown) fill(element, definitionList(pairs));
    shown = pairs.join();
  };
  setInterval(show, PERIOD_MS);
  isBusy.watch((isOn) => isOn || show());
  return element;
}
