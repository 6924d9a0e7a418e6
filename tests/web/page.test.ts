// Pages that `gridlens page` writes, opened from file:// and used as a student would use them.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Browser, fileAddress, folder, gridlens, keys, type Point, phone } from "./browser.ts";

// Colours of the light theme.
const [firstHue, secondHue, thirdHue, outOfBounds] = ["#a6cbf0", "#f8cf87", "#a0dcc3", "#c92a1c"];

const hostileTitle = `</script><img src=x onerror="document.title='run'"> & 数`;
const ownScene = `format = 1
title = '''${hostileTitle}'''
code = '''
#include <cstdio>
__global__ void spin(int* out, int rounds) {  // </script><!--
  int x = threadIdx.x;
  for (int r = 0; r < rounds; r++) x = x * 5 + STEP;
  out[blockIdx.x * blockDim.x + threadIdx.x] = x;
  if (blockIdx.x == 0 && threadIdx.x == 7) printf("<i>%d</i>", x);
}
'''
[sliders]
rounds = { value = 1, min = 1, max = 1000000 }
blocks = { value = 1, min = 1, max = 100000 }
STEP = { value = 1, min = 1, max = 2, constant = true }
[buffers]
out = { shape = ["blocks * 8"] }
[[launch]]
kernel = "spin"
grid = ["blocks"]
block = [8]
args = ["out", "rounds"]
[state]
caption = "<b>Not bold</b>"
memory_labels = "value"
`;

const ownProgram = `
__global__ void fill(int* a) { a[threadIdx.x] = 700 + threadIdx.x; }
__global__ void shift(int* a) { a[threadIdx.x + 8] = 1; }
int main() {
  int* a;
  cudaMalloc(&a, 12 * sizeof(int));
  fill<<<1, 12>>>(a);
  shift<<<1, 6>>>(a);
  cudaDeviceSynchronize();
}
`;

let browser: Browser;
const named = (name: string) => `[data-name="${name}"]`;
const typeInto = async (name: string, text: string) => {
  await browser.enter(`${named(name)} [type=text]`, text);
  await browser.settled();
};
const lessonAt = (state: string) => `${fileAddress("class.html")}#scene=${state}`;
const chooseView = (number: number) => browser.click(`${named("view")} option:nth-child(${number})`);
const isZoomed = () => browser.evaluate<boolean>(`$(".stage canvas").style.touchAction === "none"`);

before(async () => {
  writeFileSync(join(folder, "own.toml"), ownScene);
  writeFileSync(join(folder, "own.cu"), ownProgram);
  gridlens("page", "vector-add", "fix-the-check", "matrix-add", "block-sums", "-o", "class.html");
  gridlens("page", "own.toml", "-o", "own.html");
  browser = await Browser.start();
  console.log(browser.version);
});
afterEach(() => browser.evaluate("(() => { try { localStorage.clear(); } catch {} })()"));
after(() => browser?.close());

test("a student walks a lesson from its first step to the next lesson", async () => {
  await browser.open(fileAddress("class.html"));
  assert.equal(await browser.text(".lesson h2"), "One thread for each element");
  assert.match(await browser.drawnText(), /add<<<2,32>>>\(a,b,c,64\)/);
  let colours = await browser.colours();
  assert.ok(colours[firstHue] && colours[secondHue] && !colours[thirdHue], "two blocks have two hues");

  await browser.click(named("next"));
  assert.match(await browser.text(".prose"), /The last 6 elements are never written/);
  assert.match(await browser.drawnText(`${named("finding 0")} canvas`), /6elementsofcareneverwritten/);
  const legendsRed = 400; // the legend has a sample of each colour

  await browser.press(keys.pageDown);
  assert.match(await browser.drawnText(), /add<<<3,32>>>\(a,b,c,70\)/);
  assert.ok(((await browser.colours())[outOfBounds] ?? 0) > legendsRed + 1000, "threads are out of bounds");
  await browser.click(`${named("set check")} input`);
  assert.match(await browser.text(named("count Masked")), /26$/);
  colours = await browser.colours();
  assert.ok(colours[thirdHue] && (colours[outOfBounds] ?? 0) <= legendsRed, "the check keeps them in");

  await browser.click(named("next"));
  assert.match(await browser.drawnText(`${named("selection")} canvas`), /2\*32\+6=70|2×32\+6=70/);
  await typeInto("set n", "96");
  await browser.evaluate(`$('${named("set n")} [type=range]').focus()`);
  await browser.press(keys.right);
  assert.match(await browser.drawnText(), /add<<<4,32>>>\(a,b,c,97\)/);
  assert.match(await browser.text(".prose"), /In all, 31 are masked/);

  await browser.click(named("next"));
  await browser.click(named("next"));
  const [, n, block] = (/n is (\d+), a block has (\d+)/.exec(await browser.text(".prose")) ?? []).map(Number);
  assert.ok(n && block);
  const masked = Math.ceil(n / block) * block - n;
  assert.match(await browser.text(named("count Masked")), /\?$/);
  await browser.enter(".task input", `${masked + 1}`);
  await browser.settled();
  assert.match(await browser.text(".feedback"), /^Not quite/);
  await browser.enter(".task input", `${masked}`);
  await browser.settled();
  assert.equal(await browser.text(".feedback"), "Right.");
  assert.match(await browser.text(named("count Masked")), new RegExp(`\\s${masked}$`));

  await browser.press(keys.enter); // the focus has gone on to the button for the next lesson
  assert.equal(await browser.text("h1"), "A check that is not enough");
  await browser.click(".chips :last-child");
  assert.match(await browser.text(".task"), /needs the Gridlens desktop app/);
  assert.equal(await browser.text(named("solution")), null);
  assert.match(await browser.text(".verdict"), /height/);

  await browser.open(fileAddress("class.html"));
  assert.equal(await browser.text(".lesson h2"), "Fix it", "the page opens where the student left it");
  await browser.click("h1 button");
  assert.equal(await browser.text("dialog .scene small"), "✓ All steps seen, 1 answered");
});

test("the mouse points, selects, zooms and pans, and the address opens the same picture", async () => {
  await browser.open(lessonAt("matrix-add&step=0"));
  const cell = await browser.placeOf("3,1");
  await browser.hover(cell);
  assert.match(await browser.text(`${named("selection")} h2`), /under the pointer/i);
  await browser.gesture("mouse", [cell]);
  await browser.hover(cell, -200);
  assert.ok(await isZoomed());
  const zoomed = await browser.drawn();
  await browser.gesture("mouse", [cell, [cell[0] - 30, cell[1] - 20], [cell[0] - 60, cell[1] - 40]]);
  await browser.hover([5, 5]);
  assert.notDeepEqual(await browser.drawn(), zoomed);
  await browser.press("]]]w.");
  await browser.until(`location.hash.includes("grain=line&time=") && $("[data-name=tick]")`);
  await browser.evaluate("new Promise((done) => setTimeout(done, 400))"); // after the timer that writes the address
  const [address, labels, time] = [
    await browser.evaluate<string>("location.href"),
    await browser.drawnText(),
    await browser.text(named("time")),
  ];
  assert.match(address, /&thread=3,1,0&/);
  await browser.open(address);
  assert.deepEqual([await browser.drawnText(), await browser.text(named("time"))], [labels, time]);
});

test("every grain steps, and playing runs to the end", async () => {
  await browser.open(lessonAt("block-sums&step=0"));
  const times = new Set<string>();
  for (const grain of [2, 3, 4, 5]) {
    await browser.click(`${named("grain")} label:nth-child(${grain})`);
    await browser.press("\uE011.."); // Home, and two steps
    times.add((await browser.text(named("time"))) + (await browser.drawnText()));
  }
  assert.equal(times.size, 4);
  await browser.click(`${named("grain")} label:nth-child(1)`);
  await browser.click(named("play"));
  await browser.until(`$("[data-name=play]").textContent === "Play" && !$("[data-name=shuffle]")`);
});

test("on a phone, every view fits, has its text in the widths that were laid out, and has named controls", async () => {
  await browser.open(lessonAt("block-sums&step=0"), phone);
  for (let view = 1; view <= 12; view++) {
    await chooseView(view);
    const title = await browser.evaluate<string>(`$(".views select").value`);
    const texts = await browser.drawn();
    assert.ok(texts.length > 8 && (await browser.evaluate(`$(".problem").hidden`)), title);
    for (const { text, width, room } of texts)
      assert.ok(Math.abs(width + 1 - room) < 1 + room / 50, `${title}: ${text}`);
    assert.ok(await browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), title);
    assert.ok((await browser.spokenName(".stage canvas")).startsWith(title));
  }
  assert.ok(await browser.evaluate(`$(".stage canvas").width === 3 * $(".stage canvas").clientWidth`));
  await chooseView(1);
  const count = await browser.evaluate<number>(
    `[...document.querySelectorAll("button, input, select")].filter((control) => control.offsetParent).map((control, i) => (control.id = "control" + i)).length`,
  );
  for (let i = 0; i < count; i++) assert.match(await browser.spokenName(`#control${i}`), /[\w]/, `control ${i}`);
});

test("fingers select and pinch", async () => {
  await browser.open(lessonAt("matrix-add&step=0"), phone);
  const { left, top } = await browser.evaluate<DOMRect>(`$(".stage canvas").getBoundingClientRect().toJSON()`);
  const at = (dx: number): Point => [left + 190 + dx, top + 130];
  const before = await browser.text(named("selection"));
  await browser.gesture("touch", [at(-40)]);
  assert.notEqual(await browser.text(named("selection")), before);
  await browser.gesture("touch", [-20, -40, -60, -80].map(at), [20, 40, 60, 80].map(at));
  assert.ok(await isZoomed());
});

test("the theme changes the picture and the page, and the glossary explains a term", async () => {
  await browser.open(lessonAt("vector-add"));
  await browser.click(".term");
  assert.equal((await browser.text("dialog dt")).toLowerCase(), "thread");
  await browser.press(`${keys.escape}?`);
  await browser.click("dialog option[value=dark]");
  await browser.open(lessonAt("vector-add"));
  const colours = await browser.colours();
  assert.ok(colours["#86b3e2"] && !colours[firstHue]);
  assert.equal(await browser.evaluate("getComputedStyle(document.body).color"), "rgb(233, 236, 243)");
});

test("the picture is saved as a PNG of twice its size", async () => {
  await browser.open(lessonAt("vector-add"));
  await browser.click(".actions :nth-child(2)");
  const file = join(folder, "vector-add.png");
  for (let tries = 0; tries < 1000 && !(existsSync(file) && readFileSync(file).includes("IEND")); tries++)
    await pause(50);
  assert.equal(readFileSync(file).readUInt32BE(16), 2 * (await browser.evaluate<number>(`$(".stage canvas").width`)));
});

test("titles, captions and code stay text, and a compile-time slider changes the code", async () => {
  await browser.open(fileAddress("own.html"));
  assert.equal(await browser.text("h1"), hostileTitle);
  assert.equal(await browser.text(".lesson h2"), "<b>Not bold</b>");
  assert.equal(await browser.evaluate(`$("img, .lesson b")`), null);
  assert.match(await browser.drawnText(`${named("code")} canvas`), /<\/script><!--/);
  assert.match(await browser.drawnText(), /16111621263136/);
  await typeInto("set STEP", "2");
  assert.match(await browser.drawnText(), /27121722273237/);
  assert.match(await browser.text(".cards"), /<i>37<\/i>/);
  await typeInto("set STEP", "3");
  assert.match(await browser.text(".notice"), /compiled for STEP from 1 to 2 only/);
});

test("a long run shows its progress and can be stopped, and a size past the limit is refused", async () => {
  await browser.open(fileAddress("own.html"));
  await typeInto("set blocks", "3000000");
  assert.match(await browser.text(".problem"), /out would have 24,000,000 elements, and a page's limit is 16,777,216/);
  await typeInto("set rounds", "100000");
  await browser.enter(`${named("set blocks")} [type=text]`, "100000");
  await browser.until(`!$(".running").hidden && $("progress").value > 0`);
  await browser.click(".running button");
  assert.match(await browser.text(".problem"), /stopped/);
  assert.equal(await browser.evaluate(`$('${named("set blocks")} input').value`), "100000");
  await browser.evaluate(`$(".problem button").click()`);
  await browser.until(`!$(".running").hidden`);
  await browser.press(keys.escape);
  await browser.enter(`${named("set blocks")} [type=text]`, "90000");
  await typeInto("set blocks", "2"); // a newer value stops the older one's run
  assert.match(await browser.drawnText(), /spin<<<2,8>>>\(out,100000\)/);
});

test("a saved capture has its launches, values and findings", async () => {
  gridlens("capture", "own.cu", "--allow", "out-of-bounds", "--save", "own.glcap");
  gridlens("page", "own.glcap", "--carry", "state", "-o", "capture.html");
  await browser.open(fileAddress("capture.html"));
  await browser.click(`${named("launch")} label:nth-child(2)`);
  assert.match(await browser.drawnText(), /shift<<<1,6>>>/);
  assert.ok((await browser.colours())[outOfBounds]);
  await browser.click(`${named("launch")} label:nth-child(1)`);
  await browser.press("v");
  assert.match(await browser.drawnText(), /700701702/);
  assert.match(await browser.text(named("finding 0")), /Launch 1: 2 indices are outside the array a/);
});

test("it works in a sandboxed frame, which has no storage", async () => {
  const frame = `<iframe sandbox="allow-scripts" src="class.html#scene=vector-add&step=2" width="960" height="600"></iframe>`;
  writeFileSync(join(folder, "slides.html"), `<!doctype html>${frame}`);
  await browser.load(fileAddress("slides.html"));
  await browser.enterFrame();
  await browser.settled();
  assert.equal(
    await browser.evaluate("(() => { try { return localStorage.length; } catch { return 'refused'; } })()"),
    "refused",
  );
  await browser.click(named("next"));
  assert.match(await browser.drawnText(), /add<<<3,32>>>/);
});

test("a file that was cut short or damaged says so", async () => {
  const whole = readFileSync(join(folder, "own.html"), "utf8");
  writeFileSync(join(folder, "damaged.html"), whole.replace(/(id="bundle"[^>]*>\s*.{40}).{40}/, "$1"));
  await browser.open(fileAddress("damaged.html"));
  assert.match(await browser.text("body"), /"bundle" is damaged/);
});
