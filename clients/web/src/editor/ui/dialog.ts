// Modal dialogs. The browser keeps the focus inside one, and closes it on Escape.
import { button, iconButton } from './controls.ts';
import { type Child, h } from './dom.ts';
import { form } from './form.ts';

export function openDialog(title: string, ...children: Child[]): HTMLDialogElement {
  const close = iconButton('close', 'Close', () => dialog.close());
  const dialog = h('dialog', { 'aria-label': title }, h('h2', {}, title), children, close);
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Aborts when the dialog closes. */
export function lifeOf(dialog: HTMLDialogElement): AbortSignal {
  const closing = new AbortController();
  dialog.addEventListener('close', () => closing.abort());
  return closing.signal;
}

/** Resolves once no dialog is open, even one that another has led to. */
export async function allDialogsClosed(): Promise<void> {
  const dialog = document.querySelector('dialog[open]');
  if (!dialog) return;
  await new Promise((resolve) => dialog.addEventListener('close', resolve));
  await allDialogsClosed();
}

export interface FormDialog {
  title: string;
  /** The label of the button that submits. */
  action: string;
  isDangerous?: boolean;
  /** The dialog closes if it succeeds. The signal aborts if the user closes it first. */
  submit: (signal: AbortSignal) => Promise<unknown>;
}

export function openForm(options: FormDialog, ...children: Child[]): HTMLDialogElement {
  const footer = h(
    'footer',
    {},
    button('Cancel', () => dialog.close()),
    button(options.action, undefined, { look: options.isDangerous ? 'danger' : 'primary' }),
  );
  const submit = () => options.submit(life).then(() => dialog.close());
  const dialog = openDialog(options.title, form(submit, children, footer));
  const life = lifeOf(dialog);
  return dialog;
}

/** Resolves if the user agrees, and is aborted if they close it. */
export function confirm(options: Omit<FormDialog, 'submit'>, ...children: Child[]): Promise<void> {
  return new Promise((resolve, reject) => {
    const submit = () => Promise.resolve(resolve());
    openForm({ ...options, submit }, children).addEventListener('close', () =>
      reject(new DOMException('Cancelled', 'AbortError')),
    );
  });
}
