import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect, texts } from "./harness.js";

/**
 * Opens the page at the first stop in a method.
 * @param {import("node:test").TestContext} t
 * @param {string} method
 * @param {...string} flags
 */
async function stopAt(t, method, ...flags) {
  const session = await inspect(t, `--inspect-break=${method}`, "--inspect-source=examples", ...flags, method.split(/[.$]/)[0] ?? "");
  const { page } = session;
  let stop = 1;
  const arrival = () => page.waitForSelector(`[data-stop="${stop}"]`);
  await session.open();
  await arrival();
  return {
    ...session,
    /** @param {string} keys one for each command */
    async press(keys) {
      for (const key of keys) {
        await page.keyboard.press(key);
        stop++;
        await arrival();
      }
    },
    /** @param {string} command */
    async click(command) {
      await page.click(`button.${command}`);
      stop++;
      await arrival();
    },
    frames: () => texts(page, ".frame .card-head"),
    operands: () => texts(page, ".frame.chosen .operands .value"),
    locals: () => texts(page, ".frame.chosen .locals .slot"),
  };
}

test("compute() works out (a + b) * 10 on its operand stack", async (t) => {
  const { page, exit, click, frames, operands, locals, prints, shows } = await stopAt(t, "Compute.compute");
  /** @type {[pc: number, instruction: string, line: string, operands: string[], a: string, b: string, c: string][]} */
  const steps = [
    [0, "iconst_1", "int a = 1;", [], "", "", ""],
    [1, "istore_1", "int a = 1;", ["1"], "", "", ""],
    [2, "iconst_2", "int b = 2;", [], " a 1 int", "", ""],
    [3, "istore_2", "int b = 2;", ["2"], " a 1 int", "", ""],
    [4, "iload_1", "int c = (a + b) * 10;", [], " a 1 int", " b 2 int", ""],
    [5, "iload_2", "int c = (a + b) * 10;", ["1"], " a 1 int", " b 2 int", ""],
    [6, "iadd", "int c = (a + b) * 10;", ["1", "2"], " a 1 int", " b 2 int", ""],
    [7, "bipush", "int c = (a + b) * 10;", ["3"], " a 1 int", " b 2 int", ""],
    [9, "imul", "int c = (a + b) * 10;", ["3", "10"], " a 1 int", " b 2 int", ""],
    [10, "istore_3", "int c = (a + b) * 10;", ["30"], " a 1 int", " b 2 int", ""],
    [11, "iload_3", "return c;", [], " a 1 int", " b 2 int", " c 30 int"],
    [12, "ireturn", "return c;", ["30"], " a 1 int", " b 2 int", " c 30 int"],
  ];
  for (const [pc, instruction, line, stack, a, b, c] of steps) {
    assert.deepEqual(await texts(page, ".pc, .bytecode .current .op, .source .current .line"), [String(pc), line, instruction]);
    assert.deepEqual(await operands(), stack, `before ${instruction}`);
    assert.deepEqual(await locals(), ["0 this Compute @1", `1${a}`, `2${b}`, `3${c}`]);
    assert.deepEqual(await texts(page, ".frame h2"), ["Compute.compute", "Compute.main"]);
    assert.equal(await page.locator(".arrows path").count(), 3);
    await click("into");
  }
  assert.deepEqual(await frames(), ["Compute.main pc 12 · line 12"]);
  assert.deepEqual(await operands(), ["30"]);
  assert.deepEqual(await texts(page, ".heap-object h2"), ["String[0] @2", "Compute @1"]);
  await page.click("button.continue");
  await prints(/^30\n$/);
  assert.deepEqual(await exit, [0, null]);
  await shows(".status", ["The program has ended"]);
});

test("steps go into, over and out of calls", async (t) => {
  const { page, exit, press, click, frames, operands, shows } = await stopAt(t, "Compute.main");
  await press("oo");
  assert.deepEqual(await operands(), ["Compute @2", "Compute @2"]);
  await click("over");
  assert.deepEqual(await frames(), ["Compute.main pc 7 · line 11"]);
  await press("ooii");
  assert.deepEqual(await frames(), ["Compute.compute pc 1 · line 4", "Compute.main pc 9 · line 12"]);
  await page.click(".frame a:text('Compute.main')");
  await shows(".source .current .line", ["int result = math.compute();"]);
  await click("out");
  await shows(".frame .card-head", ["Compute.main pc 12 · line 12"]);
  await press("iioo"); // The second asks the class loader for System, which a step into passes over.
  assert.deepEqual(await frames(), ["Compute.main pc 20 · line 14"]);
  await page.click("button.into");
  assert.deepEqual(await exit, [0, null]);
});

test("a long takes two slots, and a slot is used again", async (t) => {
  const { press, operands, locals } = await stopAt(t, "Slots.measure");
  await press("ooooo");
  assert.deepEqual(await locals(), ["0, 1 big 5000000000 long", "2 small 7 int"]);
  assert.deepEqual(await operands(), ["5000000000", "7"]);
  await press("oooo");
  assert.match((await locals()).join(), /^0, 1 big 5000000007 long,2 word "slot" @\d+$/);
});

test("new clears an object before any constructor runs", async (t) => {
  const { page, press } = await stopAt(t, "Creation.main");
  await press("i");
  assert.deepEqual(await texts(page, ".heap-object:has-text('Square')"), ["Creation$Square @2 16 B eden side 0"]);
  await press("oo");
  assert.deepEqual(await texts(page, ".heap-object .member"), ["side 3"]);
});

test("an object keeps its number on its way to the old generation", async (t) => {
  const { page, press } = await stopAt(t, "Aging.find", "-XX:+UseSerialGC", "-Xmn48m", "-XX:SurvivorRatio=2", "-XX:MaxTenuringThreshold=2");
  for (const [collections, pool] of ["eden", "survivor", "survivor", "old"].entries()) {
    if (collections > 0) await press("c");
    assert.deepEqual(await texts(page, ".heap-object:has-text('byte') :is(h2, .badge)"), ["byte[3145728] @1", pool]);
  }
});
