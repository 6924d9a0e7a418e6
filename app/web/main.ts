// Starts the page: unpacks the file's parts, starts the Worker, and builds the page once the Worker has read the bundle.
import { make } from "./dom.ts";
import { Link } from "./link.ts";
import { Page } from "./page.ts";
import { addFonts } from "./paint.ts";
import { readPart } from "./parts.ts";

/** The file's parts stay in the document, because the licences are read only when they are asked for. */
const shown = document.body.appendChild(make("div"));

function giveUp(reason: string): void {
  const advice = "It needs a browser from 2023 or later, with WebAssembly and Workers allowed.";
  const words = [make("h1", {}, "This page cannot run."), make("p", {}, reason), make("p", {}, advice)];
  shown.replaceChildren(make("div", { class: "opening", role: "alert" }, ...words));
}

async function start(): Promise<void> {
  shown.append(make("p", { class: "opening", role: "status" }, "Opening…"));
  if (typeof WebAssembly !== "object" || typeof DecompressionStream !== "function") {
    throw new Error("This browser lacks WebAssembly or DecompressionStream.");
  }
  const [script, wasm, bundle] = await Promise.all([
    readPart("worker.js"),
    readPart("viewer.wasm"),
    readPart("bundle"),
  ]);
  let page: Page;
  const link: Link = new Link(
    { script, wasm, bundle },
    {
      async started(catalogue, fonts) {
        await addFonts(fonts);
        page = new Page(shown, link, catalogue);
      },
      screen: () => page.screenForRequest(),
      reply: (reply, marks, held) => page.show(reply, marks, held),
      progress: (done) => page.showProgress(done),
      failure: (text, fatal) => (fatal ? giveUp(text) : page.tell(`The run failed: ${text}`)),
    },
  );
}

start().catch((error) => giveUp(error instanceof Error ? error.message : String(error)));
