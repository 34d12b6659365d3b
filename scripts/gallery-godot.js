// The pictures of the Godot tutorial, from a real editor that follows it. scripts/gallery runs this
// with a folder.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';

import { root } from '../tests/api/lib/daemon.js';
import { makeProject, runGodot } from '../tests/godot/lib/godot.js';

const settings = `config_version=5
[application]
config/name="Outback"
[editor_plugins]
enabled=PackedStringArray("res://addons/driver/plugin.cfg")
[rendering]
renderer/rendering_method="gl_compatibility"
`;

const project = makeProject({ files: { 'project.godot': settings } });
const driver = join(project, 'addons/driver');
cpSync(join(root, 'tests/godot/editor'), driver, { recursive: true });
cpSync(join(root, 'scripts/gallery-godot.gd'), join(driver, 'tutorial.gd'));
// Each frame is slow without a GPU, so only the pictures are drawn.
const editor = ['--editor', '--single-window', '--disable-render-loop'];
const args = [...editor, '--', 'tutorial', resolve(process.argv[2])];
const log = await runGodot(project, args, { renderer: 'gl_compatibility' });
assert.doesNotMatch(log, /^not ok/m);
console.log(join(process.argv[2], 'godot-*.jpg'));
