// What an artist brings to the editor: models, biomes and backups. And the history of two people.
import assert from 'node:assert/strict';
import { after, before, describe } from 'node:test';

import { Daemon } from '../api/lib/daemon.js';
import { leafyTree } from '../api/lib/dense-models.js';
import { signpost } from '../api/lib/glb.js';
import {
  bareScene,
  Editor,
  editorPage,
  eventually,
  launchForEditor,
  PROTOCOL,
  sharing,
  sparse,
} from './lib/editor.js';

const TREE = 'vegetation/tree';

const daemon = await Daemon.start({ fast: true });
const scene = await bareScene(daemon, 'paddock');
const bareSource = await scene.get('source');
const browser = await launchForEditor();
const editors = await Promise.all(
  [0, 1].map(async () => Editor.open(await editorPage(browser, daemon), daemon.url, scene)),
);
const [ana, ben] = editors;

const grown = async () => (await scene.get('')).species[TREE];
const stored = (name) => daemon.get(`/v1/biomes/${name}`);
const differs = (a, b) => a.filter((color, i) => Math.abs(color[1] - b[i][1]) > 20).length > 30;

async function arrange(change) {
  await change();
  for (const editor of editors) await editor.caughtUpWith(scene);
}

async function submit(editor, action) {
  await editor.button(action).click();
  await editor.dialogClosed();
  await editor.drawn();
}

async function rename(editor, name) {
  await editor.page.getByTitle('Who is editing').click();
  await editor.enter('Your name', name);
  await submit(editor, 'Save');
}

async function pictureOf(label) {
  await ana.drawn();
  return ana.colorsIn(await ana.field(label).boundingBox());
}

const it = sharing(scene, editors, async () => {
  await daemon.put('/v1/biomes/sparse', sparse);
  for (const editor of editors) {
    await editor.tab('Layers');
    await editor.keys('v', 'Escape');
  }
  await arrange(() => scene.put('source', bareSource));
});

describe('a library that two people share', () => {
  it('shows a dropped model, gives it to a species, and keeps its versions', async () => {
    const gum = leafyTree(300);
    await ana.drop('gum.glb', gum.subarray(0, 200));
    assert.doesNotMatch(
      await ana.page.getByRole('dialog').getByRole('alert').innerText(),
      PROTOCOL,
    );
    await submit(ana, 'Cancel');

    await ana.watch();
    await ana.drop('gum.glb', gum);
    await ana.text('300 triangles, drawn close up').waitFor();
    await ana.text('Height').waitFor();
    const still = await pictureOf('The model');
    await ana.button('Turn in the wind').click();
    await eventually(async () => differs(still, await pictureOf('The model')));
    await ana.button('Turn in the wind').click();
    await ana.watch(false);
    await ana.page.getByRole('dialog').getByRole('radio').last().check();
    await ana.text("of the screen's height down").waitFor();
    assert.deepEqual((await daemon.get('/v1/models')).models, []);
    await ana.field('Give it to').selectOption(TREE);
    await submit(ana, 'Save');
    assert.deepEqual((await grown()).models, ['gum']);

    await ben.tab('Models');
    const entry = ben.page.getByRole('button', { name: /^gum.*used by tree/ });
    await eventually(() => entry.locator('img').evaluate((image) => image.naturalWidth));
    const { hash } = (await daemon.get('/v1/models')).models[0];
    await ana.drop('gum.glb', signpost());
    await ana.text('It replaces the model of that name').waitFor();
    await submit(ana, 'Save');
    await ben.caughtUpWith(scene);
    await entry.click();
    await ben.text(/paddock/).waitFor();
    await ben.field('Version').selectOption('1');
    await ben.text('300 triangles').waitFor();
    await submit(ben, 'Restore this version');
    assert.equal((await daemon.get('/v1/models')).models[0].hash, hash);
  });

  it("edits the scene's own biome, and tells another at once when the library differs", async () => {
    for (const editor of [ana, ben]) await editor.openSpecies('Tree');
    await ana.enter('Per hectare', 90);
    await ana.field('In the library too').uncheck();
    await ana.button('Save and regenerate').click();
    await ben.shows('Per hectare', 90);
    await ben.text('This scene grows its own numbers').waitFor();
    assert.deepEqual(await stored('sparse'), sparse);
    await ana.settled();
    await ana.keys('Control+z');
    await ana.shows('Per hectare', 250);

    const [tree, blade] = sparse.species;
    await daemon.put('/v1/biomes/sparse', {
      ...sparse,
      species: [{ ...tree, per_hectare: 70 }, blade],
    });
    await ben.text('The library has a newer version').waitFor();
    await ben.button('See the difference').click();
    await ben.page.getByRole('row', { name: /Per hectare.*250.*70/i }).waitFor();
    await submit(ben, "Take the library's");
    assert.equal((await grown()).per_hectare, 70);

    await daemon.delete('/v1/biomes/sparse');
    await ana.text('a biome that the library lacks').waitFor();
    await ana.shows('Per hectare', 70);
    await ana.button('Add it to the library').click();
    await ana.text('a biome that the library lacks').waitFor({ state: 'detached' });
    assert.equal((await stored('sparse')).species[0].per_hectare, 70);
  });

  it('tells what each step did and where, who undid it, and its author', async () => {
    const titles = (editor) => editor.page.locator('[aria-label=Steps] li').allInnerTexts();
    await ana.keys('b');
    await ana.click([20, 11]);
    await ana.settled();
    assert.ok(!(await scene.get('')).empty);
    await rename(ana, 'You');
    await ana.load(daemon.url, scene);
    await ana.keys('Control+z');
    await eventually(async () => (await scene.get('')).empty);
    await ana.settled();
    await ben.keys('Control+y');
    await ben.said(/^You have nothing to redo\.$/);

    await ana.keys('Control+y', 'e');
    await eventually(async () => !(await scene.get('')).empty);
    await ana.click([20, 11]);
    await ana.keys('r');
    await ana.drag([4, 8], [20, 8]);
    await ana.settled();
    await ana.keys('v');
    await ana.click([9, 8]);
    await ana.drag([9, 8], [9, 4]);
    await arrange(() => ana.settled());
    for (const editor of [ana, ben]) await editor.tab('History');
    await ben.text('Moved road').waitFor();
    assert.deepEqual(
      (await titles(ben)).slice(0, 4).map((text) => text.split('\n')[0]),
      ['Moved road', 'Placed road', 'Erased vegetation', 'Painted vegetation'],
    );
    const badges = (editor) =>
      editor.page.locator('[aria-label=Steps] li').first().locator('.badge');
    await badges(ana).waitFor();
    assert.equal(await badges(ben).count(), 0, 'someone named You is not taken for you');

    await ben.watch();
    const place = () => ben.colors([18, 9, 22, 12]);
    const plain = await place();
    await ben.text('Erased vegetation').hover();
    await eventually(async () => differs(plain, await place()));

    await rename(ben, 'Ben');
    await ben.page
      .getByRole('button', { name: /^Undo step/ })
      .first()
      .click();
    await ana.said(/^Ben undid your step “Moved road”/);
    await ana.text('Undone by Ben').waitFor();
  });
});

describe('a library and one person', () => {
  before(() => editors.pop().page.context().close());

  after(async () => {
    await browser.close();
    await daemon.stop();
  });

  it("has a field for all that the server's schema has, even what is new", async () => {
    const schema = await daemon.get('/v1/biome.schema.json');
    const { properties } = schema.$defs.species;
    properties.leaf_fall = { type: 'number', description: 'How far, in metres.' };
    await ana.page.route(/biome\.schema\.json/, (route) => route.fulfill({ json: schema }));
    await ana.openSpecies('Tree');
    await ana.field('Leaf fall').waitFor();
    const units = ana.page.locator('.species [data-pointer$=leaf_fall] .unit');
    assert.deepEqual(await units.allTextContents(), ['m']);
    const pointers = await ana.page
      .locator('.species [data-pointer]')
      .evaluateAll((all) => all.map(({ dataset }) => dataset.pointer.split('/')[3]));
    assert.deepEqual(
      Object.keys(properties).filter((name) => !pointers.includes(name)),
      [],
    );
  });

  it('makes a biome from nothing, whose plot regrows before anything is saved', async () => {
    const plants = async () => {
      await ana.drawn();
      return parseInt(await ana.text(/plants? .*on 64/).textContent());
    };
    await ana.openSpecies('Tree', { withPlot: true });
    await ana.button('New biome').click();
    await ana.enter('Name', 'mulga');
    await ana.button('Create').click();
    assert.match(await ana.problemAt(ana.field('Name')), /^That name is taken/);
    await ana.enter('Name', 'heath');
    await submit(ana, 'Create');
    await ana.button('Save in the library').waitFor();
    await ana.watch();
    await ana.button('Add a species').click();
    await ana.enter('Name', 'She oak');
    await ana.choose('Stratum', 'Canopy');
    await submit(ana, 'Add');
    const [few, thin] = [await plants(), await pictureOf('A plot of the biome')];
    await ana.enter('Per hectare', 120);
    await eventually(async () => (await plants()) > 2 * few);
    assert.ok(differs(thin, await pictureOf('A plot of the biome')));
    await ana.watch(false);
    await ana.enter('Spacing', 99);
    assert.match(await ana.problemAt(ana.field('Spacing')), /^Spacing .*32/);
    await ana.enter('Spacing', 2);
    assert.deepEqual((await stored('heath')).species, []);

    await ana.button('Copy').click();
    await ana.enter('Id', 'sapling');
    await ana.shows('Name', 'She oak copy');
    await ana.openSpecies('She oak');
    await ana.button('Remove').first().click();
    await ana.button('Grow it on vegetation').click();
    await ana.button('Save and regenerate').waitFor();
    const species = {
      id: 'sapling',
      name: 'She oak copy',
      stratum: 'canopy',
      per_hectare: 120,
      spacing: 2,
    };
    assert.deepEqual(await stored('heath'), { species: [species] });
    assert.equal((await scene.get('')).layers.vegetation.biome, 'heath');
  });

  it('copies a biome, and restores an earlier version or the shipped numbers', async () => {
    const shipped = await stored('mulga');
    for (const title of ['First', 'Second'])
      await daemon.put('/v1/biomes/mulga', { ...shipped, title });
    await ana.openSpecies('Tree');
    await ana.choose('Biome to show', 'Library · Second');
    await ana.button('Save in the library').waitFor();
    await ana.button('New biome').click();
    await ana.enter('Name', 'mine');
    await ana.choose('Start from', 'Second');
    await submit(ana, 'Create');
    assert.deepEqual(await stored('mine'), await stored('mulga'));

    await ana.field('Biome to show').selectOption('library mulga');
    for (const [version, title] of Object.entries({ 1: 'First', shipped: shipped.title })) {
      await ana.settled();
      await ana.button('Versions').click();
      await ana.field('Version').selectOption(version);
      await ana.text(title).waitFor();
      await submit(ana, 'Restore');
      await ana.button('Save in the library').click();
      await eventually(async () => (await stored('mulga')).title === title);
    }
    assert.deepEqual(await stored('mulga'), shipped);
    await ana.field('Biome to show').selectOption('vegetation');
  });

  it('opens dropped models one at a time, and gives none to a species that has gone', async () => {
    await ana.dropAll({ 'post.glb': signpost(), 'pole.glb': signpost() });
    await ana.text('The model in post.glb').waitFor();
    await ana.field('Give it to').selectOption(TREE);
    assert.equal(await ana.page.locator('dialog').count(), 1);
    const biome = { species: [sparse.species[1]] };
    await scene.post('regenerate', { biomes: { vegetation: { biome } } });
    await ana.button('Save').click();
    assert.match(await ana.problemAt(ana.field('Give it to')), /^Someone has removed/);
    await ana.button('Cancel').click();
    await ana.text('The model in pole.glb').waitFor();
    await submit(ana, 'Cancel');
  });

  it('titles the steps that 0.1.0 stored, which have no summary', async () => {
    await scene.post('paint', { layer: 'vegetation', fill: {} });
    await arrange(() => scene.put('objects/yard', { rect: [0, 0, 2, 2] }));
    const json = await scene.get('history');
    json.edits.forEach((edit) => (edit.summary = null));
    await ana.page.route(/\/history/, (route) => route.fulfill({ json }));
    await ana.tab('History');
    for (const title of ['Changed an object', /^Painted$/]) await ana.text(title).waitFor();
    await ana.page.unrouteAll();
  });

  it('restores a source over the scene or as a new one, and a scene from the trash', async () => {
    await arrange(() => scene.put('objects/yard', { rect: [0, 0, 2, 2] }));
    await ana.drop('backup.jsonl', bareSource);
    await ana.field('In place of this one').check();
    await ana.text('These go: yard.').waitFor();
    await scene.put('objects/late', { rect: [4, 0, 6, 2] });
    await ana.button('Restore').click();
    await ana.text('These go: late, yard.').waitFor();
    await submit(ana, 'Restore');
    assert.deepEqual(await scene.get('source'), bareSource);
    await ana.keys('Control+z');
    await eventually(async () => (await scene.get('objects')).objects.length === 2);

    const opens = (name) => ana.page.waitForFunction((it) => document.title.startsWith(it), name);
    await ana.drop('backup.jsonl', bareSource);
    await submit(ana, 'Restore');
    await opens('backup');
    assert.deepEqual(await daemon.scene('backup').get('source'), bareSource);

    await (await bareScene(daemon, 'lost')).delete('');
    await ana.button('New scene').click();
    await ana.button('Open the trash').click();
    await ana.shows('Name', 'lost');
    await submit(ana, 'Restore');
    await opens('lost');
  });
});
