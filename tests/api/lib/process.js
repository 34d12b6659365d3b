// What the system says of a daemon's process.
import { readFileSync, readdirSync } from 'node:fs';

const TICKS_A_SECOND = 100;

const proc = (daemon, file) => `/proc/${daemon.child.pid}/${file}`;

function megabytesIn(daemon, field) {
  const status = readFileSync(proc(daemon, 'status'), 'utf8');
  return parseInt(status.split(`${field}:`)[1]) / 1024;
}

function secondsIn(path) {
  const [user, system] = readFileSync(path, 'utf8').split(') ')[1].split(' ').slice(11).map(Number);
  return (user + system) / TICKS_A_SECOND;
}

/** The numbers of its open file descriptors. */
export const descriptorsOf = (daemon) => readdirSync(proc(daemon, 'fd')).map(Number);

/** The memory that it holds, and the most that it has held. */
export const residentMegabytes = (daemon) => megabytesIn(daemon, 'VmRSS');
export const peakMegabytes = (daemon) => Math.round(megabytesIn(daemon, 'VmHWM'));

/** Processor time: of all its threads, and of the first, which runs the loop. */
export const secondsUsed = (daemon) => secondsIn(proc(daemon, 'stat'));
export const loopSecondsUsed = (daemon) => secondsIn(proc(daemon, `task/${daemon.child.pid}/stat`));
