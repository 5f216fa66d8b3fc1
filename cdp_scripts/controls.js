// Reading and working the menus, sliders and switches that a profile describes. Each call closes
// what it opened, so a bridge that dies leaves no menu open.

/**
 * @typedef {{ open: string[], item: string, more: string | null, name: string | null,
 *   selected: string | null, on: string | null, off: string | null, levels: string[],
 *   level_attribute: string | null }} Control
 */

const LATE_CONTROL_MS = 10_000; // after the page began to load
const CONTROL_STEP_MS = 1500;
const ANY_SELECTED = "[aria-checked='true'], [aria-selected='true'], [aria-pressed='true']";
// Not Tailwind's `aria-selected:bg-accent`, which every item has.
const SELECTED_CLASS = /^(is-|[\w-]+--|[\w-]+-option-)?selected$/;

let controlsInUse = 0;

/**
 * An open menu can pass for a dialog, so the page's state is told only once it is closed again.
 * @template T @param {() => Promise<T>} work
 */
async function unwatched(work) {
  controlsInUse += 1;
  try {
    return await work();
  } finally {
    controlsInUse -= 1;
    if (watching) tell({ kind: "state", state: watch() });
  }
}

/** Radix opens a menu on `pointerdown` and others on `mousedown` or `click`. @param {Element} element */
function pressWithMouse(element) {
  const box = element.getBoundingClientRect();
  const init = {
    bubbles: true, cancelable: true, composed: true, pointerType: "mouse", isPrimary: true, detail: 1,
    clientX: box.x + box.width / 2, clientY: box.y + box.height / 2,
  };
  for (const type of ["pointermove", "mouseover", "pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    const Kind = type.startsWith("mouse") ? MouseEvent : PointerEvent;
    act(() => element.dispatchEvent(new Kind(type, init)));
  }
}

/** Presses Send or Stop. @param {HTMLElement} button */
function pressButton(button) {
  if (profile.mouse_clicks) pressWithMouse(button);
  else act(() => button.click());
}

/** @param {Element} element @param {string} key @param {number} keyCode */
function pressKey(element, key, keyCode) {
  const init = { key, code: key, keyCode, bubbles: true, cancelable: true };
  for (const type of ["keydown", "keyup"]) act(() => element.dispatchEvent(new KeyboardEvent(type, init)));
}

/** @param {string} selector */
function usable(selector) {
  return shownMatches(selector).filter((each) => !each.closest("[inert]"));
}

/** @param {HTMLElement} element @param {string | null} [inside] */
function nameOf(element, inside) {
  const part = /** @type {HTMLElement | null} */ (inside ? element.querySelector(inside) : null);
  const text = (part ?? element).innerText.replace(/\p{Cf}|\p{Co}/gu, "").trim();
  return text.split("\n")[0].replace(/\s+/g, " ").trim().slice(0, 100);
}

/**
 * Press `opener` and return what newly fits `selector`: a submenu's items look like its parent's.
 * @param {HTMLElement} opener @param {string} selector
 */
async function reveal(opener, selector) {
  for (let attempt = 0; attempt < 2; attempt++) {
    const before = new Set(usable(selector));
    const revealed = () => usable(selector).filter((each) => !before.has(each));
    // A selector may name a wrapper of what listens.
    const box = opener.getBoundingClientRect();
    const hit = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    pressWithMouse(hit && opener.contains(hit) && !within(hit, profile.ignore) ? hit : opener);
    if (await waitFor(() => revealed().length, CONTROL_STEP_MS)) return revealed();
    if (opener.ariaExpanded === "true") break;
  }
  return [];
}

/**
 * @template T
 * @param {Control} control @param {(items: HTMLElement[]) => T | Promise<T>} use
 */
async function withItems(control, use) {
  const steps = [...control.open, control.item];
  let items = usable(steps[0]);
  const trigger = control.open.length ? items[0] : null;
  /** @type {HTMLElement[]} */
  const opened = [];
  try {
    for (const selector of steps.slice(1)) {
      items = items.length ? await reveal(items[0], selector) : [];
      opened.push(...items);
    }
    const more = control.more && items.length ? usable(control.more)[0] : null;
    const further = more ? await reveal(more, control.item) : [];
    opened.push(...further);
    return await use([...items.filter((each) => each !== more), ...further]);
  } finally {
    const closed = () => !opened.some(isShown) && trigger?.ariaExpanded !== "true";
    for (let attempt = 0; attempt < 4 && !closed(); attempt++) {
      if (attempt % 2) pressWithMouse(document.body);
      else pressKey(document.activeElement ?? document.body, "Escape", 27);
      await waitFor(closed, CONTROL_STEP_MS / 3);
    }
  }
}

/** @param {HTMLElement | undefined} item */
function sliderOf(item) {
  const slider = item?.matches("[role='slider']") ? item : item?.querySelector("[role='slider']");
  const first = Number(slider?.ariaValueMin);
  return { at: Number(slider?.ariaValueNow) - first, last: Number(slider?.ariaValueMax) - first };
}

/** @param {Control} control @param {HTMLElement[]} items */
function describeItems(control, items) {
  if (control.level_attribute) {
    const { at, last } = sliderOf(items[0]);
    const level = usable(control.open[0])[0]?.getAttribute(control.level_attribute);
    return control.levels.slice(0, last + 1 || 0)
      .map((name, index) => ({ name, selected: index === at && name === level, locked: false }));
  }
  return items.map((item) => ({
    name: nameOf(item, control.name),
    selected: item.matches(ANY_SELECTED) || [...item.classList].some((each) => SELECTED_CLASS.test(each))
      || Boolean(control.selected && item.matches(control.selected)),
    locked: !isEnabled(item) || item.hasAttribute("data-disabled"),
  }));
}

/** The first of these that the page has, or null. @param {Control[]} controls @param {boolean} patient */
async function readControl(controls, patient) {
  const isValid = (/** @type {string | null} */ selector) => !selector || CSS.supports(`selector(:not(${selector}))`);
  const shown = () => controls.findIndex((each) =>
    [...each.open, each.item, each.more, each.name, each.selected, each.on, each.off].every(isValid)
    && (usable(each.open[0] ?? each.item).length || (each.on && usable(each.on).length)));
  if (!(await waitFor(() => shown() >= 0, patient ? LATE_CONTROL_MS - performance.now() : 0))) return null;
  const index = shown();
  const control = controls[index];
  const trigger = control.open.length ? usable(control.open[0])[0] : null;
  return {
    index,
    caption: trigger?.innerText.slice(0, 200) ?? "",
    on: control.on ? usable(control.on).map((each) => nameOf(each)) : [],
    items: await withItems(control, (items) => describeItems(control, items)),
  };
}

/** @param {Control} control @param {HTMLElement} slider @param {number} to */
async function slide(control, slider, to) {
  const moveTo = async (/** @type {number} */ target) => {
    for (let { at } = sliderOf(slider); at !== target; { at } = sliderOf(slider)) {
      if (at < target) pressKey(slider, "ArrowRight", 39);
      else pressKey(slider, "ArrowLeft", 37);
      if (!(await waitFor(() => Math.abs(sliderOf(slider).at - target) < Math.abs(at - target), CONTROL_STEP_MS))) return;
    }
  };
  const from = sliderOf(slider).at;
  await moveTo(to);
  if (!(await waitFor(() => describeItems(control, [slider])[to]?.selected, CONTROL_STEP_MS))) await moveTo(from);
}

/**
 * Press the item that a reading had at `index`, if it still has that name; with -1, `off`.
 * @param {Control} control @param {number} index @param {string} name
 */
async function useControl(control, index, name) {
  const dialogBefore = blockingDialog();
  const state = () => JSON.stringify([describeItems(control, usable(control.item)), control.on && usable(control.on).length]);
  const press = async (/** @type {Element | null} */ element) => {
    const before = state();
    if (element) pressWithMouse(element);
    await waitFor(() => !element || state() !== before, CONTROL_STEP_MS);
  };
  if (index < 0) await press(control.off ? document.querySelector(control.off) : null);
  else {
    await withItems(control, async (items) => {
      if (describeItems(control, items)[index]?.name !== name) return;
      await (control.level_attribute ? slide(control, items[0], index) : press(items[index]));
    });
  }
  // A choice that needs a paid plan opens an offer of one, which would block the next send.
  if (!dialogBefore && blockingDialog()) {
    pressKey(document.activeElement ?? document.body, "Escape", 27);
    await waitFor(() => !blockingDialog(), CONTROL_STEP_MS);
    return "dialog";
  }
  return "pressed";
}
