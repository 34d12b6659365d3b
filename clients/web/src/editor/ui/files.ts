// Files that the user gives to the page, and those that it gives back.
import { h } from './dom.ts';
import { warnOfError } from './notices.ts';

type FileHandler = (files: File[]) => Promise<void> | void;

function hand(files: FileList | null | undefined, to: FileHandler): void {
  if (files?.length) Promise.resolve(to([...files])).catch(warnOfError);
}

export function chooseFile(onChosen: FileHandler): void {
  const input = h('input', { type: 'file' });
  input.addEventListener('change', () => hand(input.files, onChosen));
  input.click();
}

export function acceptDrops(onDropped: FileHandler): void {
  const mark = (isOver: boolean) => document.body.classList.toggle('dropping', isOver);
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files');
  addEventListener('dragover', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    mark(true);
  });
  addEventListener('dragleave', (event) => event.relatedTarget ?? mark(false));
  addEventListener('drop', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    mark(false);
    hand(event.dataTransfer?.files, onDropped);
  });
}

export function saveFile(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
