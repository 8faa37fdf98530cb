// Keeps one kind of request up to date, with at most one in flight.

// A request that is out of date is given up after this long. A quicker one finishes, so that
// pictures keep coming during a drag.
const PATIENCE_MS = 2000;

let unfinished = 0;

/**
 * Marks the page as busy until the work ends.
 * @param {() => Promise<void>} work
 */
export async function whileBusy(work) {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  ++unfinished;
  main.ariaBusy = "true";
  try {
    await work();
  } finally {
    main.ariaBusy = `${--unfinished > 0}`;
  }
}

export class Lane {
  /** How long the last request took. */
  lastMs = 0;
  #job;
  #onError;
  /** @type {number | undefined} When the next request is due. */
  #due;
  #running = false;
  #controller = new AbortController();
  #timer = 0;

  /**
   * @param {(signal: AbortSignal) => Promise<void>} job  reads the latest state when it starts
   * @param {(error: unknown) => void} onError
   */
  constructor(job, onError) {
    this.#job = job;
    this.#onError = onError;
  }

  /** @param {number} [restMs]  waits until no one has asked for this long */
  request(restMs = 0) {
    this.#due = performance.now() + restMs;
    if (this.#running) this.#timer ||= setTimeout(() => this.#controller.abort(), PATIENCE_MS);
    else whileBusy(() => this.#run());
  }

  async #run() {
    this.#running = true;
    while (this.#due !== undefined) {
      const start = performance.now();
      const wait = this.#due - start;
      if (wait > 0) {
        await new Promise((resolve) => setTimeout(resolve, wait));
        continue;
      }
      clearTimeout(this.#timer);
      this.#timer = 0;
      this.#due = undefined;
      this.#controller = new AbortController();
      try {
        await this.#job(this.#controller.signal);
      } catch (error) {
        // The request that follows fails too, if the cause remains.
        if (this.#due === undefined) this.#onError(error);
      }
      this.lastMs = performance.now() - start;
    }
    this.#running = false;
  }
}
