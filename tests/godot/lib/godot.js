// Makes Godot projects that have the built add-on, and runs real Godots in them. A run fails if it
// ends badly, takes too long, or logs any error, warning or leak.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { root, temporaryFolder } from '../../api/lib/daemon.js';

/** scripts/test sets these. */
export const editorProgram = process.env.SPINIFEX_GODOT ?? 'godot';
export const templateProgram = process.env.SPINIFEX_GODOT_TEMPLATE ?? '';
export const addonFolder =
  process.env.SPINIFEX_GODOT_ADDON ?? join(root, 'build/release/clients/godot/addons/spinifex');

/** For a test's `skip`: why nothing can be drawn, or false. */
export const cannotDraw = process.env.SPINIFEX_GODOT_HEADLESS === '1' && 'this run is headless';

const RENDERERS = {
  forward_plus: ['--rendering-driver', 'vulkan', '--rendering-method', 'forward_plus'],
  mobile: ['--rendering-driver', 'vulkan', '--rendering-method', 'mobile'],
  gl_compatibility: ['--rendering-driver', 'opengl3', '--rendering-method', 'gl_compatibility'],
};
export const renderers = Object.keys(RENDERERS);

/** A script error can leave Godot running for ever. */
const PATIENCE_MS = 900000;
const FAULT = /^(?:\S+ )?(?:ERROR|WARNING):.*|^.*\bleaked\b.*/gm;
/** Xvfb has no refresh rate. */
const OF_THE_DISPLAY = /Could not set V-Sync mode/;

const running = new Set();
process.on('exit', () => running.forEach((child) => process.kill(-child.pid, 'SIGKILL')));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

/** The paths of the scripts under a folder, from that folder. */
function scriptsIn(folder, path = '') {
  return readdirSync(join(folder, path), { withFileTypes: true }).flatMap((entry) => {
    const inner = path + entry.name;
    if (entry.isDirectory()) return scriptsIn(folder, `${inner}/`);
    return inner.endsWith('.gd') ? [inner] : [];
  });
}

export function writeFiles(project, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), content);
  }
}

/** Gives the folder of a new project: a copy of `from`, with the add-on and these `files`. */
export function makeProject({ from, files = {} } = {}) {
  const project = temporaryFolder();
  writeFiles(project, { 'project.godot': 'config_version=5\n' });
  if (from) cpSync(from, project, { recursive: true });
  cpSync(addonFolder, join(project, 'addons/spinifex'), { recursive: true });
  writeFiles(project, files);
  return project;
}

/** Writes the two lists that a project needs to run scripts, sparing the seconds of an import. */
export function listClasses(project) {
  const classes = scriptsIn(project).flatMap((path) => {
    const found = /^class_name (\w+)\nextends (\w+)/m.exec(
      readFileSync(join(project, path), 'utf8'),
    );
    if (!found) return [];
    const [, name, base] = found;
    const kind = { language: 'GDScript', icon: '', is_abstract: false, is_tool: true };
    return [{ class: name, base, path: `res://${path}`, ...kind }];
  });
  writeFiles(project, {
    '.godot/global_script_class_cache.cfg': `list=${JSON.stringify(classes)}\n`,
    '.godot/extension_list.cfg': 'res://addons/spinifex/spinifex.gdextension\n',
  });
  return project;
}

/**
 * Starts a Godot, headless unless it has a `renderer`. `expected` has a pattern for each fault that
 * it must log, in order. Gives `done`, a promise of its log, and `said(pattern)`, one of a match.
 */
export function startGodot(folder, args, options = {}) {
  const { renderer, program = editorProgram, env = {}, expected = [] } = options;
  const command = renderer
    ? ['xvfb-run', '-a', '-s', '-screen 0 1600x1000x24', program, ...RENDERERS[renderer]]
    : [program, '--headless'];
  const home = temporaryFolder();
  const child = spawn(command[0], [...command.slice(1), '--audio-driver', 'Dummy', ...args], {
    cwd: folder,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
    env: {
      ...process.env,
      ...{ XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, XDG_CACHE_HOME: home },
      MESA_SHADER_CACHE_DIR: join(root, 'build/mesa-cache'), // a software renderer compiles slowly
      ...env,
    },
  });
  running.add(child);
  const stop = () => running.has(child) && process.kill(-child.pid, 'SIGKILL');
  const timer = setTimeout(stop, PATIENCE_MS);
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      log += text;
      child.emit('logged');
      if (/^SCRIPT ERROR/m.test(text)) setTimeout(stop, 200);
    });
  }
  const done = once(child, 'close').then(([code]) => {
    running.delete(child);
    clearTimeout(timer);
    const faults = (log.match(FAULT) ?? []).filter((line) => !OF_THE_DISPLAY.test(line));
    const isClean =
      faults.length === expected.length && expected.every((one, i) => one.test(faults[i]));
    const start = Math.max(0, faults.length ? log.indexOf(faults[0]) : log.length - 3000);
    assert.ok(code === 0 && isClean, `Godot left with ${code}:\n${log.slice(start, start + 3000)}`);
    return log;
  });
  async function said(pattern) {
    while (!pattern.test(log)) {
      const ended = done.then(() => assert.match(log, pattern));
      await Promise.race([once(child, 'logged'), ended]);
    }
    return pattern.exec(log);
  }
  return { done, said };
}

export function runGodot(folder, args, options) {
  return startGodot(folder, args, options).done;
}
