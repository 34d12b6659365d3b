// Temporary messages over the view: results, progress, and failures that belong to no form.
import { ApiError } from '../../api/index.ts';
import { button, iconButton } from './controls.ts';
import { fill, h } from './dom.ts';
import { detailOf, isAbort, isOutage } from './errors.ts';

const LIFE_MS = 5000;
const MOST_SHOWN = 4;

export const notices = h('div.notices', { role: 'status' });

/** Adds a notice, and removes repeated or old ones. Banners and progress bars stay. */
function post(notice: HTMLElement): HTMLElement {
  const others = [...notices.querySelectorAll('.passing')];
  notice.classList.add('passing');
  others
    .filter((old, i) => old.textContent === notice.textContent || i <= others.length - MOST_SHOWN)
    .forEach((old) => old.remove());
  return notices.appendChild(notice);
}

export function notify(text: string): void {
  const notice = post(h('div.notice.brief', {}, text));
  setTimeout(() => notice.remove(), LIFE_MS);
}

/** Shows a warning until it is dismissed. */
export function warn(text: string): void {
  const dismiss = iconButton('close', 'Dismiss', () => notice.remove());
  const notice = post(h('div.notice.warning', { role: 'alert' }, h('span', {}, text), dismiss));
}

export function warnOfError(error: unknown): void {
  if (!isAbort(error)) warn(detailOf(error));
}

/** A renderer's own errors are in plain words already. */
export function warnOfRenderer(error: Error): void {
  if (!isOutage(error)) warn(error instanceof ApiError ? detailOf(error) : error.message);
}

/** Shows a failure beside a point of the window, until the next press. */
export function warnAt(x: number, y: number, error: unknown): void {
  document.querySelector('.callout')?.remove();
  const callout = h('p.problem.callout', { role: 'alert' }, detailOf(error));
  document.body.append(callout);
  callout.style.left = `${Math.min(x + 14, innerWidth - callout.offsetWidth - 8)}px`;
  callout.style.top = `${Math.min(y + 14, innerHeight - callout.offsetHeight - 8)}px`;
  for (const type of ['pointerdown', 'keydown']) {
    addEventListener(type, () => callout.remove(), { once: true, capture: true });
  }
}

/** Says how far long work has come. Without a share, the bar only shows that it goes on. */
export type Progress = (text: string, share?: number) => void;

/** A bar with a caption, hidden until there is progress. */
export function progressBar(): [HTMLElement, Progress] {
  const [caption, bar] = [h('span'), h('progress')];
  const element = h('label.progress', { hidden: true }, caption, bar);
  const report: Progress = (text, share) => {
    element.hidden = false;
    fill(caption, text);
    if (share === undefined) bar.removeAttribute('value');
    else bar.value = share;
  };
  return [element, report];
}

/** Shows the progress of work for as long as it runs, with a button that stops it. */
export async function withProgress<T>(
  work: (report: Progress, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stopping = new AbortController();
  const [bar, report] = progressBar();
  const stop = button('Stop', () => stopping.abort());
  const notice = notices.appendChild(h('div.notice.working', {}, bar, stop));
  try {
    return await work(report, stopping.signal);
  } finally {
    notice.remove();
  }
}
