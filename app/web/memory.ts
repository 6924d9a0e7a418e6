// What the page remembers in the browser: the display's settings, and how far the student has come.
// A frame or a private window may refuse storage. The page then remembers only until it is closed.
import type { Reply, ThemeName } from "./messages.ts";

export interface Display {
  theme: ThemeName | "auto";
  colourBlind: boolean;
}

export interface Progress {
  /** The number of steps that the scene had, and the one that was shown last, counted from 0. */
  steps: number;
  last: number;
  seen: number[];
  solved: number[];
}

const unstored = new Map<string, string>();

/** Anything that is not an object reads as an empty one. */
function read(key: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(unstored.get(key) ?? localStorage.getItem(`gridlens ${key}`) ?? "{}"));
  } catch {
    return {};
  }
}

function write(key: string, value: object): void {
  try {
    localStorage.setItem(`gridlens ${key}`, JSON.stringify(value));
  } catch {
    unstored.set(key, JSON.stringify(value));
  }
}

export function storedDisplay(): Display {
  const { theme, colourBlind } = read("display");
  const known = theme === "light" || theme === "dark" || theme === "contrast";
  return { theme: known ? theme : "auto", colourBlind: colourBlind === true };
}

export const storeDisplay = (display: Display) => write("display", display);

export class Memory {
  readonly #page: string;

  /** `page` is the bundle's id. */
  constructor(page: string) {
    this.#page = page;
  }

  get lastScene(): string | null {
    const { scene } = read(this.#page);
    return typeof scene === "string" ? scene : null;
  }

  progress(scene: string): Progress {
    const { steps, last, seen, solved } = read(`${this.#page} ${scene}`);
    const count = Number.isInteger(steps) ? Number(steps) : 0;
    const isStep = (step: unknown): step is number =>
      Number.isInteger(step) && Number(step) >= 0 && Number(step) < count;
    const stepsIn = (list: unknown) => (Array.isArray(list) ? list.filter(isStep) : []);
    return { steps: count, last: isStep(last) ? last : 0, seen: stepsIn(seen), solved: stepsIn(solved) };
  }

  /** The address at which the student left the scene. */
  resumed(scene: string): string {
    const { last } = this.progress(scene);
    return `scene=${scene}${last > 0 ? `&step=${last + 1}` : ""}`;
  }

  /** Notes the reply's step, and gives the scene's progress. Another tab's progress is kept. */
  note(scene: string, { steps }: Reply): Progress {
    const progress = this.progress(scene);
    const before = JSON.stringify(progress);
    progress.steps = steps.captions.length;
    if (steps.shown !== null) {
      progress.last = steps.shown;
      progress.seen = [...new Set([...progress.seen, steps.shown])];
      if (steps.solved) progress.solved = [...new Set([...progress.solved, steps.shown])];
    }
    if (JSON.stringify(progress) !== before) write(`${this.#page} ${scene}`, progress);
    if (this.lastScene !== scene) write(this.#page, { scene });
    return progress;
  }

  forget(scenes: string[]): void {
    for (const scene of scenes) write(`${this.#page} ${scene}`, {});
  }
}
