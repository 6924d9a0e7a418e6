// The list of scenes, the glossary, the display's settings, and the help.
import { button, make, setProse } from "./dom.ts";
import type { Display, Memory } from "./memory.ts";
import type { Catalogue } from "./messages.ts";
import { readPart } from "./parts.ts";

function showDialog(title: string, ...content: Node[]): HTMLDialogElement {
  const dialog = make("dialog", { "aria-label": title });
  const head = make(
    "header",
    {},
    make("h2", {}, title),
    button("Close", () => dialog.close()),
  );
  dialog.append(head, make("div", { class: "content" }, ...content));
  dialog.onclose = () => dialog.remove();
  dialog.onclick = (event) => {
    if (event.target === dialog) dialog.close();
  };
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

function progressText(memory: Memory, scene: string): string {
  const { steps, seen, solved } = memory.progress(scene);
  if (seen.length === 0) return "";
  const text = seen.length === steps ? "✓ All steps seen" : `${seen.length} of ${steps} steps seen`;
  return solved.length > 0 ? `${text}, ${solved.length} answered` : text;
}

export function showScenes(
  { title, scenes }: Catalogue,
  shown: number,
  memory: Memory,
  open: (id: string) => void,
): void {
  const items = scenes.flatMap((scene, number) => {
    const item = button("", () => {
      dialog.close();
      open(scene.id);
    });
    item.className = "scene";
    item.append(
      make("b", {}, scene.title),
      make("small", {}, progressText(memory, scene.id)),
      make("span", {}, scene.summary),
    );
    item.ariaCurrent = number === shown ? "page" : null;
    item.autofocus = number === shown;
    return scene.topic && scene.topic !== scenes[number - 1]?.topic ? [make("h3", {}, scene.topic), item] : [item];
  });
  const forget = button("Forget my progress", () => {
    memory.forget(scenes.map((scene) => scene.id));
    for (const note of dialog.querySelectorAll("small")) note.textContent = "";
  });
  const dialog = showDialog(title, ...items, make("p", {}, forget));
}

/** With `only`, it is that one term, until the student searches. */
export function showGlossary({ glossary, scenes }: Catalogue, open: (id: string) => void, only?: number): void {
  const search = make("input", {
    type: "search",
    "aria-label": "Search the glossary",
    placeholder: "Search the glossary",
  });
  const list = make("dl");
  const show = (terms: Catalogue["glossary"]) => {
    const rows = terms.flatMap((term) => {
      const meaning = setProse(make("dd"), term.means);
      const lesson = scenes.find((scene) => scene.id === term.lesson);
      const go = () => {
        dialog.close();
        open(term.lesson);
      };
      if (lesson) meaning.append(" ", button(`Lesson: ${lesson.title}`, go, { class: "link" }));
      return [make("dt", {}, term.name), meaning];
    });
    list.replaceChildren(...(rows.length > 0 ? rows : [make("dd", {}, "No term has these letters.")]));
  };
  const showMatches = () => {
    const has = (text: string) => text.toLowerCase().includes(search.value.trim().toLowerCase());
    const sorted = [...glossary].sort((a, b) => a.name.localeCompare(b.name));
    const named = sorted.filter((term) => [term.name, ...term.also].some(has));
    const others = sorted.filter((term) => !named.includes(term) && has(term.means.map((span) => span.text).join("")));
    show([...named, ...others]);
  };
  search.oninput = showMatches;
  search.autofocus = only === undefined;
  if (only === undefined) showMatches();
  else show(glossary.slice(only, only + 1));
  const dialog = showDialog("Glossary", search, list);
}

function displaySettings(display: Display, changed: () => void): HTMLElement {
  const themes = { auto: "As the system has it", light: "Light", dark: "Dark", contrast: "High contrast" };
  const theme = make("select", {}, ...Object.entries(themes).map(([value, text]) => make("option", { value }, text)));
  const colourBlind = make("input", { type: "checkbox", role: "switch" });
  theme.value = display.theme;
  colourBlind.checked = display.colourBlind;
  theme.onchange = colourBlind.onchange = () => {
    Object.assign(display, { theme: theme.value, colourBlind: colourBlind.checked });
    changed();
  };
  const hues = make("label", { class: "switch" }, colourBlind, "Colour-blind-safe hues");
  return make("div", { class: "row" }, make("label", {}, "Theme ", theme), hues);
}

export function showHelp({ keys }: Catalogue, display: Display, changed: () => void): void {
  const allKeys = [
    ...keys,
    { label: "/", purpose: "Go to a thread or an element" },
    { label: "?", purpose: "This help" },
  ];
  const rows = allKeys.map(({ label, purpose }) =>
    make("tr", {}, make("th", { scope: "row" }, label), make("td", {}, purpose)),
  );
  const notices = make("pre");
  const licences = make("details", {}, make("summary", {}, "Licences"), notices);
  licences.ontoggle = async () => {
    notices.textContent = await readPart("licences.txt").then((bytes) => new TextDecoder().decode(bytes), String);
  };
  showDialog(
    "Display and help",
    displaySettings(display, changed),
    make("h3", {}, "The picture"),
    make(
      "p",
      {},
      "Click or tap a thread or an element to select it. Scroll or pinch to zoom, and drag to pan. If the page itself scrolls, hold Ctrl to zoom.",
    ),
    make("h3", {}, "Keys"),
    make("table", {}, make("tbody", {}, ...rows)),
    make("h3", {}, "About"),
    make("p", {}, "Gridlens made this page. The kernels run here, in its simulator, and nothing is sent anywhere."),
    licences,
  );
}

export function showLink(address: string): void {
  const box = make("input", { type: "text", readonly: "", value: address, "aria-label": "Link" });
  showDialog("A link to this moment", box);
  box.focus();
  box.select();
}
