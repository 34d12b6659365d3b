// An estimate of the server's clock, which slews to each new measure so that the wind never jumps.

/** Seconds of correction a second. */
const SLEW_RATE = 0.05;
/** An error over this many seconds is stepped, since slewing it would take too long. */
const STEP_S = 2;

export interface RoundTrip {
  /** On the local clock, in seconds. */
  sent: number;
  received: number;
  serverTime: number;
}

export class ServerClock {
  #from = 0;
  #to: number | undefined;
  #since = 0;

  get isSet(): boolean {
    return this.#to !== undefined;
  }

  /** The server's time at a local one. */
  at(local: number): number {
    const [error, most] = [(this.#to ?? 0) - this.#from, SLEW_RATE * (local - this.#since)];
    return local + this.#from + Math.sign(error) * Math.min(Math.abs(error), Math.max(most, 0));
  }

  /** Corrects the estimate from the quickest of these round trips. */
  correct(trips: RoundTrip[], local: number): void {
    const took = (trip: RoundTrip) => trip.received - trip.sent;
    const best = trips.reduce((a, b) => (took(b) < took(a) ? b : a));
    const [now, measured] = [this.at(local) - local, best.serverTime - best.sent - took(best) / 2];
    this.#from = this.isSet && Math.abs(measured - now) <= STEP_S ? now : measured;
    this.#to = measured;
    this.#since = local;
  }
}
