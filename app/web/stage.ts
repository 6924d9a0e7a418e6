// The main picture's canvas, and what the mouse and fingers do on it.
import { make, setText } from "./dom.ts";
import type { Link } from "./link.ts";
import type { Point, Stage } from "./messages.ts";
import { type Marks, paint } from "./paint.ts";

/** A press that moves less than this many pixels is a click. */
const clickSlack = 5;

export function pointIn(element: Element, event: MouseEvent): Point {
  const { left, top } = element.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const middle = (a: Point, b: Point): Point => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export class StageView {
  readonly canvas = make("canvas", { role: "img", tabindex: "0" });
  /** The style sheet gives this element the size that the picture should have. */
  readonly room = make("div", { class: "room" });
  readonly element = make("div", { class: "stage" }, this.room, this.canvas);
  readonly tip = make("div", { class: "tip", role: "tooltip", hidden: "" });

  readonly #link: Link;
  readonly #fingers = new Map<number, Point>();
  /** Where the gesture began, which decides the sheet that it moves. */
  #origin: Point = [0, 0];
  #moved = false;
  #pointer: Point = [0, 0];
  #shown: { stage: Stage; marks: Marks } | null = null;

  constructor(link: Link) {
    this.#link = link;
    const canvas = this.canvas;
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = (event) => {
      if (this.#fingers.delete(event.pointerId) && !this.#moved) link.send({ name: "click", at: this.#origin });
    };
    canvas.onpointercancel = (event) => this.#fingers.delete(event.pointerId);
    canvas.onpointerleave = (event) => {
      if (event.pointerType !== "touch") link.replace({ name: "leave" });
    };
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    addEventListener("scroll", () => this.tip.toggleAttribute("hidden", true), { capture: true, passive: true });
  }

  show(stage: Stage, marks: Marks): void {
    this.#shown = { stage, marks };
    paint(this.canvas, stage.picture, marks, devicePixelRatio);
    this.canvas.ariaLabel = stage.picture.description;
    this.canvas.style.cursor = stage.clickable ? "pointer" : stage.zoomed ? "grab" : "";
    // Until the student zooms in, a finger scrolls the page. A diagram is magnified by the browser.
    this.canvas.style.touchAction = stage.zoomed ? "none" : stage.zooms ? "pan-y" : "manipulation";
    setText(this.tip, stage.tip);
    this.tip.hidden = stage.tip === "";
    if (this.tip.hidden) return;
    const [x, y] = this.#pointer;
    const { offsetWidth, offsetHeight } = this.tip;
    this.tip.style.left = `${Math.max(Math.min(x + 12, innerWidth - offsetWidth - 8), 4)}px`;
    this.tip.style.top = `${y + 28 + offsetHeight > innerHeight ? y - offsetHeight - 12 : y + 20}px`;
  }

  /** The picture as a PNG, at least twice as large as it is laid out. */
  png(paper: string): Promise<Blob | null> {
    const canvas = make("canvas");
    if (this.#shown) paint(canvas, this.#shown.stage.picture, this.#shown.marks, Math.max(devicePixelRatio, 2), paper);
    return new Promise((resolve) => canvas.toBlob(resolve));
  }

  #press(event: PointerEvent): void {
    if (event.button !== 0) return;
    const at = pointIn(this.canvas, event);
    this.#pointer = [event.clientX, event.clientY];
    this.#moved = this.#fingers.size > 0;
    if (this.#fingers.size === 0) this.#origin = at;
    this.#fingers.set(event.pointerId, at);
    this.canvas.setPointerCapture(event.pointerId);
  }

  #move(event: PointerEvent): void {
    const at = pointIn(this.canvas, event);
    const last = this.#fingers.get(event.pointerId);
    this.#pointer = [event.clientX, event.clientY];
    if (!last) {
      if (event.pointerType !== "touch") this.#link.replace({ name: "point", at });
      return;
    }
    if (!this.#moved && distance(at, this.#origin) < clickSlack) return;
    this.#moved = true;
    this.#fingers.set(event.pointerId, at);
    if (!this.#shown?.stage.zooms) return;
    const other = [...this.#fingers].find(([id]) => id !== event.pointerId)?.[1];
    const share = other ? 0.5 : 1;
    if (other && distance(last, other) > 0) {
      this.#link.send({ name: "zoom", at: middle(at, other), value: distance(at, other) / distance(last, other) });
    }
    if (!this.#shown.stage.zoomed) return;
    this.#link.send({ name: "drag", at: this.#origin, by: [(at[0] - last[0]) * share, (at[1] - last[1]) * share] });
  }

  /** Where there is something to scroll, the wheel zooms only with Ctrl, which is also how a touchpad's pinch comes. */
  #wheel(event: WheelEvent): void {
    const scrolls = [this.element, document.documentElement].some((box) => box.scrollHeight > box.clientHeight + 1);
    if (!this.#shown?.stage.zooms || (scrolls && !event.ctrlKey)) return;
    event.preventDefault();
    const notches = event.deltaY / (event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL ? 3 : event.ctrlKey ? 30 : 100);
    this.#link.send({
      name: "zoom",
      at: pointIn(this.canvas, event),
      value: 1.35 ** -Math.max(Math.min(notches, 2), -2),
    });
  }
}
