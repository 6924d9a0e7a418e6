// The link to the Worker. One request is under way at a time, and commands wait for the next.
//
// A page that is opened from a file has no shared memory, so nothing can reach a Worker while it runs a kernel. To stop
// a run, the Worker is ended, and a new one opens the last address.
import type { Catalogue, Command, FromWorker, Reply, Screen, ToWorker } from "./messages.ts";

export interface Parts {
  script: Uint8Array<ArrayBuffer>;
  wasm: Uint8Array<ArrayBuffer>;
  bundle: Uint8Array<ArrayBuffer>;
}

export interface LinkListener {
  /** Called once. No request is sent until this has ended. */
  started(catalogue: Catalogue, fonts: ArrayBuffer[]): Promise<void>;
  screen(): Screen;
  /** A `held` reply has no pictures, because the run was stopped. */
  reply(reply: Reply, marks: ArrayBuffer, held: boolean): void;
  /** A request is taking long. `done` is null until the run says how far it is. */
  progress(done: number | null): void;
  failure(text: string, fatal: boolean): void;
}

const longMilliseconds = 400;
const isPassing = (command: Command) => command.name === "point" || command.name === "leave";

export class Link {
  readonly #parts: Parts;
  readonly #listener: LinkListener;
  readonly #scriptAddress: string;
  #worker: Worker;
  #started = false;
  #waiting: Command[] = [];
  #sent: Command[] | null = null;
  #wanted = false;
  #address = "";
  #held = false;
  #sentHeld = false;
  #long = false;
  #outdated = false;
  #longTimer = 0;

  constructor(parts: Parts, listener: LinkListener) {
    this.#parts = parts;
    this.#listener = listener;
    this.#scriptAddress = URL.createObjectURL(new Blob([parts.script], { type: "text/javascript" }));
    this.#worker = this.#startWorker();
  }

  /** Whether an answer is still to come. */
  get busy(): boolean {
    return this.#sent !== null || this.#wanted;
  }

  /** Whether a command of this name has not been answered yet. */
  awaits(name: string): boolean {
    return [...this.#waiting, ...(this.#sent ?? [])].some((command) => command.name === name);
  }

  send(command: Command): void {
    this.#waiting.push(command);
    if (!isPassing(command)) this.#held = false;
    this.refresh();
  }

  /** For a command that makes the last of its name pointless, such as a slider's. A long run for that one is stopped. */
  replace(command: Command): void {
    if (this.#waiting.at(-1)?.name === command.name) this.#waiting.pop();
    const makesPointless = (sent: Command) => command.name === "open" || sent.name === command.name;
    if (!isPassing(command) && this.#sent?.some(makesPointless)) this.#outdated = true;
    this.send(command);
    if (this.#outdated && this.#long) this.#restart();
  }

  /** Asks for the page as it is, for a new size or theme. */
  refresh(): void {
    this.#wanted = true;
    this.#flush();
  }

  /** Stops the run. Nothing runs again until the next command, or resume(). */
  stop(): void {
    if (this.#sent === null) return;
    this.#held = true;
    this.#restart();
  }

  resume(): void {
    this.#held = false;
    this.refresh();
  }

  #startWorker(): Worker {
    const worker = new Worker(this.#scriptAddress);
    worker.onmessage = (event: MessageEvent<FromWorker>) => this.#take(event.data);
    worker.onerror = (event) => this.#fail(event.message || "The browser did not start the page's Worker.");
    worker.postMessage({ kind: "start", wasm: this.#parts.wasm, bundle: this.#parts.bundle } satisfies ToWorker);
    return worker;
  }

  #restart(): void {
    this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker.terminate();
    this.#worker = this.#startWorker();
    const commands = [{ name: "open", text: this.#address }, ...(this.#sent ?? []), ...this.#waiting];
    this.#waiting = commands.slice(commands.map((command) => command.name).lastIndexOf("open"));
    this.#sent = null;
    this.refresh();
  }

  #fail(text: string): void {
    const fatal = !this.#started || this.#held;
    if (fatal) {
      clearTimeout(this.#longTimer);
      this.#started = false;
    } else {
      this.#held = true;
      this.#restart();
    }
    this.#listener.failure(text, fatal);
  }

  #flush(): void {
    if (!this.#started || this.#sent !== null || !this.#wanted) return;
    this.#sent = this.#waiting.splice(0);
    this.#wanted = this.#long = this.#outdated = false;
    const request = {
      screen: this.#listener.screen(),
      commands: this.#sent,
      time: performance.now() / 1000,
      random: Math.floor(Math.random() * 2 ** 31),
      held: this.#held,
    };
    this.#sentHeld = this.#held;
    this.#worker.postMessage({ kind: "request", request } satisfies ToWorker);
    clearTimeout(this.#longTimer);
    this.#longTimer = setTimeout(() => {
      this.#long = true;
      this.#listener.progress(null);
      if (this.#outdated) this.#restart();
    }, longMilliseconds);
  }

  #take(message: FromWorker): void {
    switch (message.kind) {
      case "started":
        if (this.#started) break;
        this.#listener.started(message.catalogue, message.fonts).then(
          () => {
            this.#started = true;
            this.#flush();
          },
          (error) => this.#fail(String(error)),
        );
        break;
      case "progress":
        this.#listener.progress(message.done);
        break;
      case "failure":
        this.#fail(message.text);
        break;
      case "reply": {
        const held = this.#sentHeld;
        clearTimeout(this.#longTimer);
        this.#sent = null;
        this.#address = message.reply.address;
        this.#flush(); // the Worker runs the next request while this one is painted
        this.#listener.reply(message.reply, message.marks, held);
      }
    }
  }
}
