// Who the user is to the server: a token that lets them in, and a name on their edits.
import { localStore } from '../storage.ts';
import { button, checkbox, textField } from '../ui/controls.ts';
import { openForm } from '../ui/dialog.ts';
import { type Child, hint } from '../ui/dom.ts';
import { validationError } from '../ui/form.ts';
import { Value } from '../ui/value.ts';
import type { Workspace } from '../workspace.ts';

const MOST_NAME_BYTES = 128;

/** The fields, and a function that tries the token and takes it if the server does. */
export function tokenForm(workspace: Workspace): [Child, () => Promise<void>] {
  const token = new Value(workspace.api.token ?? '');
  const isRemembered = new Value(localStore.get('token') !== undefined);

  async function submit(): Promise<void> {
    const text = token.get().trim() || undefined;
    if (/[^!-~]/.test(text ?? '')) {
      throw validationError(
        'A token has only ASCII letters, digits and signs. Paste it again.',
        'token',
      );
    }
    await workspace.signIn(text, isRemembered.get());
  }

  const fields = [
    textField(
      'Token',
      token,
      { pointer: 'token unauthorized' },
      { type: 'password', autofocus: true },
    ),
    checkbox('Remember it in this browser', isRemembered),
  ];
  return [fields, submit];
}

export function openIdentity(workspace: Workspace): void {
  const name = new Value(workspace.author.get());
  const [tokenFields, submitToken] = tokenForm(workspace);
  const hasToken = workspace.api.token !== undefined;

  async function submit(): Promise<void> {
    const text = name.get().trim();
    if (!text || new TextEncoder().encode(text).length > MOST_NAME_BYTES) {
      throw validationError(text ? 'Type a shorter name.' : 'Type your name.', 'name');
    }
    if (text !== workspace.author.get()) workspace.setAuthor(text);
    if (hasToken) await submitToken();
  }

  openForm(
    { title: 'Who is editing', action: 'Save', submit },
    textField('Your name', name, { pointer: 'name' }, { autofocus: true }),
    hint('Others see it in the history.'),
    hasToken && [tokenFields, button('Forget the token', () => workspace.signOut())],
  );
}

export function openTokenPrompt(workspace: Workspace, onAccepted: () => void): void {
  const [fields, submit] = tokenForm(workspace);
  openForm(
    {
      title: 'This server needs a token',
      action: 'Continue',
      submit: () => submit().then(onAccepted),
    },
    hint('Whoever runs it can give you one. Your edits wait until then.'),
    fields,
  );
}
