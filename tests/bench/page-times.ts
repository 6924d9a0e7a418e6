// page-times.ts open|slide PAGE: prints the browser's version, and then times in milliseconds, one on each line. Each
// time ends when the frame that shows the picture has been handed to the screen.
import { pathToFileURL } from "node:url";
import { Browser } from "../web/browser.ts";

const [what, file] = process.argv.slice(2);
const address = pathToFileURL(file).href;

/** Gives the page's clock once the viewer has answered everything, and the next frame has been drawn. */
const drawn = `new Promise((resolve) => {
  const look = () => {
    if (!$(".page[aria-busy=false]") || !$(".stage canvas").texts?.length) return false;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  };
  const observer = new MutationObserver(look);
  observer.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
  LOOK_NOW
})`;

/** A new browser for each sample, so that none finds the module compiled. The page's clock starts with its loading. */
async function timeOpening(browser: Browser): Promise<number[]> {
  await browser.load(address);
  return [await browser.evaluate<number>(drawn.replace("LOOK_NOW", "look();"))];
}

async function timeSliding(browser: Browser): Promise<number[]> {
  await browser.open(address);
  const times = [];
  for (let turn = 1; turn <= 21; ++turn) {
    const n = 2 ** 16 - turn;
    const time = await browser.evaluate<number>(`(async () => {
      const box = $("[aria-label='n, as a number']"), end = ${drawn.replace("LOOK_NOW", "")};
      const start = performance.now();
      box.value = "${n}";
      box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
      return (await end) - start;
    })()`);
    const words = (await browser.text("body")) + (await browser.drawnText());
    if (!words.includes(n.toLocaleString("en"))) throw new Error(`The page does not show ${n} working threads.`);
    times.push(time);
  }
  return times;
}

for (let start = 0; start < (what === "open" ? 5 : 1); ++start) {
  const browser = await Browser.start();
  try {
    if (start === 0) console.log(browser.version);
    console.log((await (what === "open" ? timeOpening : timeSliding)(browser)).join("\n"));
  } finally {
    await browser.close();
  }
}
