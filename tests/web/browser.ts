// A headless browser, driven as a student would use it. It is Chromium, or Firefox if $BROWSER says so; the browser and
// its WebDriver server are found on PATH. $GRIDLENS is the program that writes the pages.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";

export type Point = [x: number, y: number];
export type Size = { width: number; height: number; density: number };
export const laptop: Size = { width: 1366, height: 700, density: 1 };
export const phone: Size = { width: 390, height: 750, density: 3 };
export const keys = { tab: "\uE004", enter: "\uE007", escape: "\uE00C", pageDown: "\uE00F", right: "\uE014" };

export const folder = mkdtempSync(join(tmpdir(), "gridlens-web-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

export function gridlens(...args: string[]): string {
  return execFileSync(process.env.GRIDLENS ?? "gridlens", args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

export const fileAddress = (name: string) => pathToFileURL(join(folder, name)).href;

/** Runs in each document before its own scripts. It notes the texts on each canvas, and everything that goes wrong. */
const watcher = `() => {
  window.troubles = [];
  for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
    addEventListener(kind, (event) => troubles.push(String(event.message ?? event.reason ?? event.blockedURI)));
  const context = CanvasRenderingContext2D.prototype, { clearRect, fillText } = context;
  context.clearRect = function (...args) { this.canvas.texts = []; clearRect.apply(this, args); };
  context.fillText = function (text, x, y, ...rest) {
    this.canvas.texts.push({ text, x, y, width: this.measureText(text).width, room: rest[0] });
    fillText.call(this, text, x, y, ...rest);
  };
}`;

export interface DrawnText {
  text: string;
  x: number;
  y: number;
  /** As the browser sets it, and as the viewer allowed for it. */
  width: number;
  room: number;
}

function capabilities(firefox: boolean): object {
  if (firefox) {
    const prefs = { "browser.download.folderList": 2, "browser.download.dir": folder };
    return { "moz:firefoxOptions": { args: ["-headless"], prefs } };
  }
  const quiet = ["quic", "background-networking", "component-update", "sync", "gpu", "dev-shm-usage"];
  const args = ["--headless", "--no-first-run", ...quiet.map((feature) => `--disable-${feature}`)];
  if (process.getuid?.() === 0) args.push("--no-sandbox"); // Chromium does not start as root without it
  return { "goog:chromeOptions": { args, prefs: { "download.default_directory": folder } } };
}

export class Browser {
  version = "";
  #driver!: ChildProcess;
  #session = "";
  #socket!: WebSocket;
  #window = "";
  #lastId = 0;

  static async start(): Promise<Browser> {
    const browser = new Browser();
    try {
      await browser.#start(process.env.BROWSER === "firefox");
    } catch (error) {
      browser.#driver.kill();
      throw error;
    }
    return browser;
  }

  async #start(firefox: boolean): Promise<void> {
    const args = firefox ? ["--port=0", "--websocket-port=0"] : ["--port=0"];
    this.#driver = spawn(firefox ? "geckodriver" : "chromedriver", args, { stdio: ["ignore", "pipe", "ignore"] });
    const port = await new Promise((resolve, reject) => {
      this.#driver.on("error", reject).on("exit", () => reject(new Error("The WebDriver server has ended.")));
      this.#driver.stdout?.on("data", (line) => {
        const found = /(?:successfully on port |Listening on [\d.]+:)(\d+)/.exec(String(line));
        if (found) resolve(found[1]);
      });
    });
    this.#session = `http://127.0.0.1:${port}/session`;
    const alwaysMatch = { webSocketUrl: true, timeouts: { script: 120_000 }, ...capabilities(firefox) };
    type Started = {
      sessionId: string;
      capabilities: Record<"browserName" | "browserVersion" | "webSocketUrl", string>;
    };
    const started = await this.#call<Started>("", { capabilities: { alwaysMatch } });
    this.#session += `/${started.sessionId}`;
    this.version = `${started.capabilities.browserName} ${started.capabilities.browserVersion}`;
    this.#socket = new WebSocket(started.capabilities.webSocketUrl);
    await once(this.#socket, "open");
    this.#window = await this.#call("/window");
    await this.#bidi("script.addPreloadScript", { functionDeclaration: watcher });
  }

  async close(): Promise<void> {
    this.#socket.close();
    await fetch(this.#session, { method: "DELETE" });
    this.#driver.kill();
  }

  async #call<T>(path: string, body?: object): Promise<T> {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(this.#session + path, body && { method: "POST", headers, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path} ${JSON.stringify(body)?.slice(0, 200)}: ${value.message}`);
    return value;
  }

  async #bidi(method: string, params: object): Promise<void> {
    const id = ++this.#lastId;
    this.#socket.send(JSON.stringify({ id, method, params }));
    for (;;) {
      const [event] = await once(this.#socket, "message");
      const message = JSON.parse(event.data);
      if (message.id === id && message.type === "error") throw new Error(`${method}: ${message.message}`);
      if (message.id === id) return;
    }
  }

  /** Loads the address afresh, and does not wait for the page. */
  async load(address: string, { width, height, density } = laptop): Promise<void> {
    await this.#call("/url", { url: "about:blank" });
    const viewport = { width, height };
    await this.#bidi("browsingContext.setViewport", { context: this.#window, viewport, devicePixelRatio: density });
    await this.#call("/url", { url: address });
  }

  async open(address: string, size = laptop): Promise<void> {
    await this.load(address, size);
    await this.settled();
  }

  async enterFrame(): Promise<void> {
    await this.#call("/frame", { id: 0 });
  }

  /** Evaluates an expression in the page, in which $(selector) finds an element. */
  evaluate<T>(expression: string): Promise<T> {
    const script = `const $ = (selector) => document.querySelector(selector); return (${expression});`;
    return this.#call("/execute/sync", { script, args: [] });
  }

  async until(condition: string): Promise<void> {
    for (const end = Date.now() + 120_000; !(await this.evaluate(`Boolean(${condition})`)); await pause(20)) {
      if (Date.now() > end) throw new Error(`Never true: ${condition}\n${await this.text("body")}`);
    }
  }

  /** Waits until the viewer has answered everything. Throws if a script failed, or the page asked for the network. */
  async settled(): Promise<void> {
    await this.until(`$(".page[aria-busy=false], .opening[role=alert]")`);
    const troubles = await this.evaluate<string[]>("window.troubles ?? []");
    if (troubles.length > 0) throw new Error(troubles.join("\n"));
  }

  text(selector: string): Promise<string> {
    return this.evaluate(`$(${JSON.stringify(selector)})?.innerText.trim() ?? null`);
  }

  async #element(selector: string): Promise<string> {
    const found = await this.#call<object>("/element", { using: "css selector", value: selector });
    return `/element/${Object.values(found)[0]}`;
  }

  /** The name that a screen reader is given. */
  async spokenName(selector: string): Promise<string> {
    return this.#call(`${await this.#element(selector)}/computedlabel`);
  }

  async click(selector: string): Promise<void> {
    await this.#call(`${await this.#element(selector)}/click`, {});
    await this.settled();
  }

  /** Replaces the text of a box, and presses Enter. It does not wait for the answer. */
  async enter(selector: string, text: string): Promise<void> {
    await this.evaluate(`$(${JSON.stringify(selector)}).focus()`);
    await this.evaluate("document.activeElement.select()");
    await this.#call("/actions", { actions: [keyActions(text + keys.enter)] });
  }

  async press(text: string): Promise<void> {
    await this.#call("/actions", { actions: [keyActions(text)] });
    await this.settled();
  }

  /** Each path is that of a pointer which is pressed all along it. A path of one point is a click or a tap. */
  async gesture(pointerType: "mouse" | "touch", ...paths: Point[][]): Promise<void> {
    const actions = paths.map((path, i) => {
      const [first, ...rest] = path.map(([x, y]) => ({ type: "pointerMove", x: Math.round(x), y: Math.round(y) }));
      const pressed = [first, { type: "pointerDown", button: 0 }, ...rest, { type: "pointerUp", button: 0 }];
      return { type: "pointer", id: `${pointerType} ${i}`, parameters: { pointerType }, actions: pressed };
    });
    await this.#call("/actions", { actions });
    await this.settled();
  }

  async hover([x, y]: Point, wheel = 0): Promise<void> {
    const at = { x: Math.round(x), y: Math.round(y) };
    const move = { type: "pointer", id: "mouse 0", actions: [{ type: "pointerMove", ...at }] };
    const scroll = { type: "wheel", id: "wheel", actions: [{ type: "scroll", ...at, deltaX: 0, deltaY: wheel }] };
    for (const action of wheel ? [move, scroll] : [move]) await this.#call("/actions", { actions: [action] });
    await this.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
    await this.settled();
  }

  drawn(canvas = ".stage canvas"): Promise<DrawnText[]> {
    return this.evaluate(`$(${JSON.stringify(canvas)}).texts`);
  }

  /** The texts on a canvas in the order of painting, without any blanks. */
  async drawnText(canvas = ".stage canvas"): Promise<string> {
    return (await this.drawn(canvas)).map(({ text }) => text.replace(/\s/g, "")).join("");
  }

  /** Where in the window the main picture has this label for the first time. */
  async placeOf(label: string): Promise<Point> {
    const found = (await this.drawn()).find(({ text }) => text === label);
    if (!found) throw new Error(`The picture has no label ${label}.`);
    const { left, top } = await this.evaluate<DOMRect>(`$(".stage canvas").getBoundingClientRect().toJSON()`);
    return [left + found.x + found.width / 2, top + found.y - 3];
  }

  /** How many of the main picture's pixels have each colour, as "#rrggbb". Rare colours are left out. */
  colours(): Promise<Record<string, number>> {
    return this.evaluate(`(() => {
      const canvas = $(".stage canvas"), counts = new Map();
      const view = new DataView(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
      for (let at = 0; at < view.byteLength; at += 4) {
        if (view.getUint8(at + 3) === 255) counts.set(view.getUint32(at) >>> 8, (counts.get(view.getUint32(at) >>> 8) ?? 0) + 1);
      }
      const common = [...counts].filter(([, count]) => count > 20);
      return Object.fromEntries(common.map(([rgb, count]) => ["#" + rgb.toString(16).padStart(6, "0"), count]));
    })()`);
  }

  async screenshot(): Promise<Buffer> {
    return Buffer.from(await this.#call<string>("/screenshot"), "base64");
  }
}

function keyActions(text: string): object {
  const actions = [...text].flatMap((value) => [
    { type: "keyDown", value },
    { type: "keyUp", value },
  ]);
  return { type: "key", id: "keyboard", actions };
}
