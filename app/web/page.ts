// The page's parts, and how each reply of the viewer reaches them.
import { cardList } from "./cards.ts";
import { showGlossary, showHelp, showLink, showScenes } from "./dialogs.ts";
import { button, make, setProse, setText } from "./dom.ts";
import { lessonView } from "./lesson.ts";
import type { Link } from "./link.ts";
import { Memory, storeDisplay, storedDisplay } from "./memory.ts";
import type { Catalogue, Reply, Screen } from "./messages.ts";
import type { Marks } from "./paint.ts";
import { StageView } from "./stage.ts";
import { groupList, widgetList } from "./widgets.ts";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const noticeMilliseconds = 6000;
/** Browsers limit how often a page may change its address. */
const addressMilliseconds = 300;

export class Page {
  readonly #link: Link;
  readonly #catalogue: Catalogue;
  readonly #memory: Memory;
  readonly #display = storedDisplay();
  #reply: Reply | null = null;
  #marks: Marks = { words: new ArrayBuffer(0), texts: [] };
  #askedFor = "";
  readonly #timers = { notice: 0, address: 0, wake: 0 };

  readonly #title = make("span");
  readonly #verdict = make("p", { class: "verdict", role: "status" });
  readonly #problem = make("p");
  readonly #resume = button("Run again", () => this.#link.resume(), { class: "strong" });
  readonly #problemBox = make("div", { class: "problem", role: "alert", hidden: "" }, this.#problem, this.#resume);
  readonly #progress = make("progress", { "aria-label": "Progress of the run" });
  readonly #running = make(
    "div",
    { class: "running", hidden: "" },
    "Running…",
    this.#progress,
    button("Stop", () => this.#link.stop()),
  );
  readonly #notice = make("p", { class: "notice", role: "status" });
  readonly #root = make("div", { class: "page", "aria-busy": "true" });
  readonly #parts;

  constructor(parent: HTMLElement, link: Link, catalogue: Catalogue) {
    this.#link = link;
    this.#catalogue = catalogue;
    this.#memory = new Memory(catalogue.id);
    this.#parts = {
      view: widgetList(make("div", { class: "views" }), link),
      lesson: lessonView(link),
      settings: groupList(make("section", { class: "settings", "aria-label": "Settings" }), link),
      tools: widgetList(make("div", { class: "row tools", role: "group", "aria-label": "The picture" }), link),
      stage: new StageView(link),
      timeline: widgetList(make("div", { class: "row timeline", role: "group", "aria-label": "Time" }), link),
      cards: cardList(make("div"), link, () => this.#marks),
    };
    const { lesson, settings, tools, stage, timeline, cards } = this.#parts;
    const picture = make("div", { class: "picture" }, stage.element, this.#problemBox, this.#running);
    this.#root.append(
      this.#header(),
      make("div", { class: "left" }, lesson.element, settings.element),
      make("main", {}, tools.element, picture, this.#verdict, timeline.element),
      make("aside", { class: "cards", "aria-label": "Kernel and findings" }, cards.element),
    );
    parent.replaceChildren(this.#root, stage.tip, this.#notice);
    this.#listen();
    const last = catalogue.scenes.find((scene) => scene.id === this.#memory.lastScene);
    link.send({ name: "open", text: location.hash.slice(1) || (last ? this.#memory.resumed(last.id) : "") });
  }

  /** The screen, for a request that is about to be sent. */
  screenForRequest(): Screen {
    const screen = this.#screen();
    this.#askedFor = JSON.stringify(screen);
    this.#root.ariaBusy = "true";
    return screen;
  }

  show(reply: Reply, words: ArrayBuffer, held: boolean): void {
    const { view, lesson, settings, tools, stage, timeline, cards } = this.#parts;
    const scene = this.#catalogue.scenes[reply.scene];
    const before = this.#reply;
    this.#reply = reply;
    this.#marks = { words, texts: reply.texts };
    if (reply.theme.paper !== before?.theme.paper || reply.theme.ink !== before?.theme.ink) this.#useTheme(reply);
    setText(this.#title, scene?.title ?? "");
    view.update([reply.view]);
    // After a stop the viewer has no run, so the last words and pictures stay.
    if (!held || before === null) lesson.update([reply.steps, this.#memory.note(scene?.id ?? "", reply)]);
    settings.update(reply.settings);
    if (!held) {
      tools.update(reply.tools);
      timeline.update(reply.timeline);
      stage.show(reply.stage, this.#marks);
      cards.update(reply.cards);
      this.#root.classList.toggle("pair", reply.stage.isPair);
      this.#root.classList.toggle("pinned", reply.stage.picture.height <= 0.72 * innerHeight);
    }
    setProse(this.#verdict, reply.verdict);
    setText(this.#problem, reply.problem);
    this.#problem.classList.toggle("listing", reply.problem.includes("\n"));
    this.#problemBox.hidden = reply.problem === "";
    this.#resume.hidden = !held;
    this.#running.hidden = true;
    this.#root.classList.toggle("stale", reply.problem !== "");
    if (reply.notice) this.tell(reply.notice);
    if (reply.address !== before?.address) this.#after("address", addressMilliseconds, () => this.#writeAddress());
    if (reply.wakeIn !== null) this.#after("wake", Math.max(1000 * reply.wakeIn, 16), () => this.#link.refresh());
    this.#followScreen();
    this.#root.ariaBusy = `${this.#link.busy}`;
  }

  showProgress(done: number | null): void {
    if (done !== null) this.#progress.value = done;
    else if (this.#running.hidden) this.#progress.removeAttribute("value");
    this.#running.hidden = false;
  }

  tell(text: string): void {
    this.#notice.textContent = text;
    this.#after("notice", noticeMilliseconds, () => setText(this.#notice, ""));
  }

  #after(timer: "notice" | "address" | "wake", milliseconds: number, action: () => void): void {
    clearTimeout(this.#timers[timer]);
    this.#timers[timer] = setTimeout(action, milliseconds);
  }

  #header(): HTMLElement {
    const open = (id: string) => this.#openScene(id);
    const chooser = button("", () => showScenes(this.#catalogue, this.#reply?.scene ?? 0, this.#memory, open));
    chooser.append(this.#title);
    chooser.ariaHasPopup = "dialog";
    const actions = make(
      "div",
      { class: "row actions" },
      button("Glossary", () => showGlossary(this.#catalogue, open)),
      button("Save picture", () => this.#savePicture()),
      button("Copy link", () => this.#copyLink()),
      button("Help", () => this.#showHelp(), { title: "Display, keys and licences (?)" }),
    );
    const title = make("h1", {}, this.#catalogue.scenes.length > 1 ? chooser : this.#title);
    return make("header", {}, title, this.#parts.view.element, actions);
  }

  #listen(): void {
    const follow = () => this.#followScreen();
    const observer = new ResizeObserver(follow);
    observer.observe(this.#parts.stage.room);
    observer.observe(this.#parts.cards.element);
    prefersDark.addEventListener("change", follow);
    const followDensity = () => {
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followDensity, { once: true });
      if (this.#reply) follow();
    };
    followDensity();
    addEventListener("hashchange", () => {
      clearTimeout(this.#timers.address);
      this.#link.replace({ name: "open", text: location.hash.slice(1) });
    });
    addEventListener("keydown", (event) => this.#takeKey(event));
    this.#parts.lesson.element.addEventListener("click", ({ target }) => {
      const term = target instanceof Element ? target.closest<HTMLElement>(".term")?.dataset.term : undefined;
      if (term) showGlossary(this.#catalogue, (id) => this.#openScene(id), Number(term));
    });
  }

  #screen(): Screen {
    const { theme, colourBlind } = this.#display;
    const room = this.#parts.stage.room.getBoundingClientRect();
    const cards = this.#parts.cards.element;
    return {
      stageWidth: Math.floor(room.width),
      stageHeight: Math.floor(room.height),
      cardWidth: Math.floor((cards.firstElementChild ?? cards).getBoundingClientRect().width),
      density: devicePixelRatio,
      theme: theme !== "auto" ? theme : prefersDark.matches ? "dark" : "light",
      colourBlind,
    };
  }

  #followScreen(): void {
    if (JSON.stringify(this.#screen()) !== this.#askedFor) this.#link.refresh();
  }

  #useTheme({ theme }: Reply): void {
    const style = document.documentElement.style;
    for (const [name, colour] of Object.entries(theme)) style.setProperty(`--${name}`, colour);
    style.colorScheme = (theme.paper ?? "") < (theme.ink ?? "") ? "dark" : "light";
  }

  #openScene(id: string): void {
    this.#link.replace({ name: "open", text: this.#memory.resumed(id) });
  }

  #showHelp(): void {
    showHelp(this.#catalogue, this.#display, () => {
      storeDisplay(this.#display);
      this.#followScreen();
    });
  }

  #address(): string {
    return `${location.href.split("#")[0]}#${this.#reply?.address ?? ""}`;
  }

  #writeAddress(): void {
    try {
      history.replaceState(null, "", this.#address());
    } catch {
      // A sandboxed frame may not change its address, and needs none.
    }
  }

  async #copyLink(): Promise<void> {
    try {
      await navigator.clipboard.writeText(this.#address());
      this.tell("The link to this moment has been copied.");
    } catch {
      showLink(this.#address());
    }
  }

  async #savePicture(): Promise<void> {
    const png = await this.#parts.stage.png(this.#reply?.theme.paper ?? "");
    if (!png) return this.tell("The browser could not make the picture.");
    const href = URL.createObjectURL(png);
    make("a", { href, download: `${this.#catalogue.scenes[this.#reply?.scene ?? 0]?.id}.png` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  #takeKey(event: KeyboardEvent): void {
    const { key, target } = event;
    // AltGr, which some keyboards need for [ and ], comes as Ctrl with Alt, and on a Mac as Alt alone.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && !/^[[\]<>]$/.test(key));
    if (isShortcut || event.defaultPrevented || !(target instanceof Element) || target.closest("dialog")) return;
    if (key === "Escape" && !this.#running.hidden) {
      this.#link.stop();
      return;
    }
    // A control keeps the keys that it has a use for.
    if (target.matches("select, input[type=text]") || (key === " " && target.matches("button, input"))) return;
    if (/^(Page|Home|End)/.test(key) && target.matches("input[type=range]")) return;
    const isArrow = key.startsWith("Arrow");
    if (isArrow && target !== this.#parts.stage.canvas) return;
    const name = key.length === 1 ? key.toLowerCase() : isArrow && event.shiftKey ? `Shift+${key}` : key;
    if (name === "?") this.#showHelp();
    else if (name === "/") this.#parts.tools.element.querySelector("input")?.focus();
    else if (!this.#catalogue.keys.some(({ names }) => names.includes(name))) return;
    else if (!event.repeat || !this.#link.busy) this.#link.send({ name: "key", text: name });
    event.preventDefault();
  }
}
