// The add-on and its demo under real renderers. The pictures are left in build/godot-pictures.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';

import { root } from '../api/lib/daemon.js';
import { sharedGame, startScript } from './lib/game.js';
import { cannotDraw, makeProject, renderers, runGodot } from './lib/godot.js';

/** What the names of some pictures start with. */
function picturesOf(name) {
  const folder = join(root, 'build/godot-pictures');
  mkdirSync(folder, { recursive: true });
  return { pictures: join(folder, name) };
}

describe('pictures', { skip: cannotDraw }, () => {
  const game = sharedGame();

  for (const renderer of renderers) {
    it(`have levels, shadows, wind, trails and dust, in ${renderer}`, () =>
      game.play('pictures', 'draw_all', {
        renderer,
        given: picturesOf(renderer),
        args: ['--resolution', '400x240'],
      }));
  }
});

it('the demo is played by two', { skip: cannotDraw }, async () => {
  const read = (path) => readFileSync(join(root, 'tests/godot', path));
  const files = { 'play.gd': read('game/play.gd'), 'walk.gd': read('demo/walk.gd') };
  const project = makeProject({ from: join(root, 'clients/godot/demo'), files });
  await runGodot(project, ['--import']);
  const host = startScript(project, 'walk', 'host', {
    renderer: 'forward_plus',
    given: picturesOf('demo'),
  });
  const [, port] = await host.said(/^port (\d+)\n/m);
  const guest = startScript(project, 'walk', 'guest', { given: { port: Number(port) } });
  await Promise.all([host.done, guest.done]);
});
