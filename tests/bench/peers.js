// The programs that Spinifex is measured beside, as child processes on free loopback ports.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import { root, temporaryFolder } from '../api/lib/daemon.js';
import { freePort, nginxProgram } from '../api/lib/nginx.js';

function launch(program, args, stdio = ['ignore', 'ignore', 'inherit']) {
  const child = spawn(program, args.map(String), { stdio });
  const [closed, kill] = [once(child, 'close'), () => child.kill('SIGKILL')];
  process.on('exit', kill);
  const stop = async () => {
    kill();
    await closed;
    process.off('exit', kill);
  };
  return { child, stop };
}

async function listening(peer, port) {
  while (peer.child.exitCode === null) {
    const socket = connect(port, '127.0.0.1');
    try {
      await once(socket, 'connect');
      socket.destroy();
      return { ...peer, port, url: `http://127.0.0.1:${port}` };
    } catch {
      await sleep(20);
    }
  }
  throw new Error(`${peer.child.spawnfile} left with ${peer.child.exitCode}.`);
}

/** One worker, which logs nothing, keeps its files open and never hangs up. */
export async function startNginx(files, { sendfile }) {
  const [folder, port] = [temporaryFolder(), await freePort()];
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid;
     events {}
     http {
       ${paths.map((name) => `${name}_temp_path ${name};`).join(' ')}
       access_log off; open_file_cache max=1000; keepalive_requests 1000000000;
       sendfile ${sendfile}; tcp_nopush on; output_buffers 1 128k;
       default_type application/octet-stream;
       server { listen 127.0.0.1:${port}; root "${files}"; }
     }`,
  );
  const args = ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'];
  return listening(launch(nginxProgram, args), port);
}

export async function startRedis() {
  const port = await freePort();
  const args = ['--bind', '127.0.0.1', '--port', port, '--save', '', '--dir', temporaryFolder()];
  return listening(launch(join(root, 'build/peers/redis-server'), args), port);
}

/** Its `dab` gives the `ms` that the scatter took to evaluate again, and its `points`. */
export function startBlender(side) {
  const script = join(root, 'tests/bench/scatter.py');
  const args = ['--background', '--factory-startup', '--python', script, '--', side];
  const { child, stop } = launch('blender', args, ['pipe', 'pipe', 'inherit']);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const dab = async (request) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    for (let line; !(line = await lines.next()).done;) {
      if (line.value.startsWith('{')) return JSON.parse(line.value);
    }
    throw new Error('Blender left without an answer.');
  };
  return { dab, stop };
}
