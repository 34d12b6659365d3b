// Line icons, each one path on a grid of 24.

const PATHS = {
  select: 'M6 3.5v15l4.2-3.8 2.6 6 2.6-1.1-2.6-5.9H18.5z',
  paint:
    'M20 4c-3 1-7.5 5.5-10 9l2 2c3.5-2.5 7-8 8-11zM10 13c-3-.5-4.2 1.5-4.5 3.5C5.3 18 4.5 19 3.5 19.5c4 1.2 8.5 0 8.5-4.5',
  erase: 'M9 20h11M9 20l-5-5L14.5 4.5l6 6L11 20M8.5 10.5l6 6',
  smooth:
    'M12 3.5c3.5 4.2 6 7.3 6 10.7a6 6 0 0 1-12 0c0-3.4 2.5-6.5 6-10.7zM9.2 14.5a3 3 0 0 0 2.3 2.6',
  fill: 'M4 4h16v16H4zM4 11l7-7M4 18 18 4M9 20 20 9M16 20l4-4',
  tree: 'M12 21v-9m0 5 3-3m-3 1-2.5-2.5M8 15.5H7a3.5 3.5 0 0 1-.6-6.9 5.6 5.6 0 0 1 11.2 0 3.5 3.5 0 0 1-.6 6.9M8.5 21h7',
  grass:
    'M12 20c0-6 .5-11 2.5-16M12 20C11.5 15 10 11 7 8m5 12c1-4.5 3.5-8 7.5-10M12 20c-1.5-3-4-5-7.5-6M7 20h10',
  box: 'M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9',
  road: 'M9 4 4 20M15 4l5 16M12 5v2m0 3.5v3m0 3.5v3',
  row: 'M3 20h18M5.5 20v-7m6.5 7v-7m6.5 7v-7M5.5 8a2.5 2.5 0 1 0 .01 0M12 8a2.5 2.5 0 1 0 .01 0M18.5 8a2.5 2.5 0 1 0 .01 0',
  orchard:
    'M7 4.5a2.5 2.5 0 1 0 .01 0M17 4.5a2.5 2.5 0 1 0 .01 0M7 14.5a2.5 2.5 0 1 0 .01 0M17 14.5a2.5 2.5 0 1 0 .01 0',
  mask: 'M4 4h16v16H4zM12 7.5a4.5 4.5 0 1 0 .01 0M9 15l6-6',
  undo: 'M9 5 4 10l5 5M4 10h10.5a4.75 4.75 0 0 1 0 9.5H11',
  redo: 'M15 5l5 5-5 5m5-5H9.5a4.75 4.75 0 0 0 0 9.5H13',
  layers: 'M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5',
  scene: 'M3 19 9.5 8l4 6.5 2.5-3.5 5 8zM17 5.5a1.5 1.5 0 1 0 .01 0',
  biome: 'M5 20c1-6 4-9 9-11M6.5 15.5C4.5 8 11 4 20 4c0 9-4.5 14.5-12.5 12.5',
  wind: 'M3 9h10.5A2.75 2.75 0 1 0 11 5M3 13h15.5a2.75 2.75 0 1 1-2.5 4M3 17h7',
  history: 'M4 12a8 8 0 1 0 2.5-5.8L4 8.5m0-4v4h4M12 8v4.5l3 1.5',
  devil: 'M4 5h16M6 9h12M9 13h8m-7 4h5m-5 4h2',
  storm:
    'M7 14a4 4 0 0 1 0-8 5.5 5.5 0 0 1 10.5 1.5A3.25 3.25 0 0 1 17 14zM3 17.5h12m3 0h3M7 21h11',
  plus: 'M12 5v14M5 12h14',
  close: 'M6 6l12 12M18 6 6 18',
  trash: 'M4 7h16M9.5 7V4h5v3M6 7l1 13h10l1-13M10 11v5m4-5v5',
  pin: 'M9 4h6l-.5 6 3.5 4H6l3.5-4zM12 14v7',
  upload: 'M12 15V4M8 8l4-4 4 4M4 15v5h16v-5',
  download: 'M12 4v11m-4-4 4 4 4-4M4 15v5h16v-5',
  regenerate:
    'M4.5 10A7.8 7.8 0 0 1 19 8.5M19.5 4v4.5H15M19.5 14A7.8 7.8 0 0 1 5 15.5M4.5 20v-4.5H9',
  dice: 'M4 4h16v16H4zM8.5 8.5h.01m7 0h.01M12 12h.01M8.5 15.5h.01m7 0h.01',
  person: 'M12 4a4 4 0 1 0 .01 0M4.5 20.5c1-7 14-7 15 0',
  help: 'M12 3a9 9 0 1 0 .01 0M9.5 9.5c0-3.3 5-3.3 5 0 0 2-2.5 1.8-2.5 4M12 17h.01',
  panel: 'M3.5 5h17v14h-17zM14.5 5v14',
  frame: 'M4 9V4h5m6 0h5v5m0 6v5h-5m-6 0H4v-5M12 10.5a1.5 1.5 0 1 0 .01 0',
  grid: 'M4 4h16v16H4zM4 12h16M12 4v16',
  arrows: 'M4 11 11 4M6.5 4H11v4.5M13 20l7-7m-4.5 0H20v4.5M5 19 19 5m-4 0h4v4',
  play: 'M8 5v14l11-7z',
  models: 'M12 3l5 7h-2.5l4.5 6H5l4.5-6H7zM12 16v3M4 19.5c4 2 12 2 16 0',
  collider: 'M7 6c0-3.3 10-3.3 10 0s-10 3.3-10 0v12c0 3.3 10 3.3 10 0V6',
  copy: 'M9 9h11v11H9zM15 5.5V4H4v11h1.5',
  isometric: 'M12 6l9 6-9 6-9-6zM7.5 9l9 6M16.5 9l-9 6',
  perspective: 'M8.5 6h7L21 18H3zM12 6v12M6.3 11h11.4',
  needle: 'M12 21V3M7.5 8 12 3l4.5 5',
};

export type IconName = keyof typeof PATHS;

const SVG = 'http://www.w3.org/2000/svg';

export function icon(name: IconName): SVGElement {
  const svg = document.createElementNS(SVG, 'svg');
  svg.setAttribute('class', 'icon');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.setAttribute('aria-hidden', 'true');
  svg.appendChild(document.createElementNS(SVG, 'path')).setAttribute('d', PATHS[name]);
  return svg;
}
