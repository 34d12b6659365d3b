// What one match has felled, swapped, cut and burnt: see proto/state.md.
import { STATE_INFO } from './layouts.ts';
import { check, core, Handle, textAt, withScratch, wordFrom } from './module.ts';
import type { ValuesOf } from './struct.ts';

export class State extends Handle {
  constructor() {
    super(
      'state',
      wordFrom((out) => core().spx_state_create(out)),
    );
  }

  info(): ValuesOf<typeof STATE_INFO> {
    return STATE_INFO.from((out) => core().spx_state_get_info(this.pointer, out));
  }

  /** Takes the body of `PATCH state`. Gives the change, to send to players. */
  patch(body: object): object {
    const message = wordFrom((out, scratch) =>
      core().spx_state_patch(this.pointer, scratch.json(body)[0], out),
    );
    return JSON.parse(textAt(message)) as object;
  }

  /** The whole state: a saved game, and also the message for a player who joins. */
  save(): object {
    return JSON.parse(
      textAt(wordFrom((out) => core().spx_state_save(this.pointer, out))),
    ) as object;
  }

  /** Takes a message from those two, or from a server's stream. */
  receive(message: object): void {
    withScratch((scratch) =>
      check(core().spx_state_receive(this.pointer, ...scratch.json(message))),
    );
  }
}
