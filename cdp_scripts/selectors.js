// Writing selectors for an element that the person pointed at, the most lasting ones first.

const NAMING_ATTRIBUTE = /^(data-(test-?id|test|qa|.*role|.*type)|name)$/;
const GENERATED_NAME = /\d|^(css|sc|svelte|radix|jsx)-|^_|:/;
const PASSING_NAME = /hover|focus|active|disabled|enabled|empty|blank|selected|latest|last|current|streaming/i;
const SPEAKER = /assistant|bot|answer|response|reply|model|user|human|prompt|query|\bai\b/i;
const MAX_SCOPE_DEPTH = 8;

/** @param {string} name @param {string} value @param {string} [operator] */
function attributeTest(name, value, operator = "=") {
  return `[${name}${operator}'${value.replace(/['\\]/g, "\\$&").replace(/\n/g, "\\a ")}']`;
}

/** @param {Element} element @returns {{ lasting: string[], fragile: string[], own: string[] }} */
function namesOf(element) {
  const tag = CSS.escape(element.localName);
  const named = [...element.attributes].filter(({ name, value }) => NAMING_ATTRIBUTE.test(name) && value);
  const classes = [...element.classList].filter((name) => /^[\w-]+$/.test(name) && !PASSING_NAME.test(name));
  const byAttribute = (/** @type {boolean} */ generated) => named
    .filter(({ value }) => GENERATED_NAME.test(value) === generated)
    .map(({ name, value }) => tag + attributeTest(name, value));
  const byClass = (/** @type {boolean} */ generated) => classes
    .filter((name) => GENERATED_NAME.test(name) === generated)
    // A longer class is likelier to be a name than a utility such as `flex`.
    .sort((one, other) => other.length - one.length)
    .map((name) => `${tag}.${CSS.escape(name)}`);
  return {
    lasting: [...byAttribute(false), ...(tag.includes("-") ? [tag] : []), ...byClass(false)],
    fragile: byClass(true),
    own: byAttribute(true),
  };
}

/** What could name a control, whether or not it is unique. @param {Element} control */
function controlNames(control) {
  const tag = CSS.escape(control.localName);
  const { lasting, fragile, own } = namesOf(control);
  const id = control.id && !control.id.includes(":") ? [`${tag}#${CSS.escape(control.id)}`] : [];
  const by = (/** @type {string[]} */ ...names) => names.flatMap((name) => {
    const value = control.getAttribute(name);
    return value ? [tag + attributeTest(name, value)] : [];
  });
  const isClass = (/** @type {string} */ name) => name.startsWith(`${tag}.`);
  return [
    ...lasting.filter((name) => !isClass(name)),
    ...(GENERATED_NAME.test(control.id) ? [] : id),
    ...by("aria-label", "title"),
    ...(control.matches("[type='submit']") ? by("type") : []),
    ...lasting.filter(isClass).slice(0, 1),
    ...by("contenteditable", "placeholder"),
    ...lasting.filter(isClass).slice(1),
    ...own,
    ...(GENERATED_NAME.test(control.id) ? id : []),
    ...fragile,
  ];
}

/** Send and Stop can be one button that only changes its icon. @param {Element} control */
function iconTests(control) {
  return [...control.querySelectorAll("svg *")].slice(0, 3).map((shape) => {
    const path = shape.getAttribute("d");
    return `:has(${CSS.escape(shape.localName)}${path ? attributeTest("d", path.slice(0, 24), "^=") : ""})`;
  });
}

/** Selectors that each find this control and nothing else that is shown. @param {Element} control */
function selectorsFor(control) {
  const finds = (/** @type {string} */ selector) => {
    const found = shownMatches(selector);
    return found.length === 1 && found[0] === control;
  };
  const names = [...controlNames(control), CSS.escape(control.localName)];
  const plain = names.slice(0, -1).filter(finds);
  /** @type {string[]} */
  const scoped = [];
  let path = "";
  let inner = control;
  for (let depth = 0; depth < MAX_SCOPE_DEPTH && inner.parentElement; depth += 1) {
    const outer = inner.parentElement;
    path = ` > :nth-child(${[...outer.children].indexOf(inner) + 1})${path}`;
    const scopes = [...controlNames(outer).slice(0, 3), ...(outer.matches("form, main, body") ? [outer.localName] : [])];
    const tails = [...names.filter((name) => !plain.includes(name)).map((name) => ` ${name}`), path];
    scoped.push(...scopes.flatMap((scope) => tails.map((tail) => scope + tail)).filter(finds));
    inner = outer;
  }
  const byPlace = (/** @type {string} */ selector) => selector.includes(":nth-child");
  const unique = [...plain, ...scoped.filter((each) => !byPlace(each)), ...scoped.filter(byPlace)];
  return [...unique, ...iconTests(control).flatMap((test) => unique.slice(0, 2).map((each) => each + test))];
}

/** The ancestors of `element`, outermost first, that do not hold `other`. @param {Element} element @param {Element} other */
function branchOf(element, other) {
  const branch = [];
  for (let each = /** @type {Element | null} */ (element); each && !each.contains(other); each = each.parentElement) {
    branch.unshift(each);
  }
  return branch;
}

/**
 * A selector for the messages of one side, given a place in one and a place in the other side's.
 * It goes for the outermost box, since an inner one could be just one paragraph.
 * @param {Element} element @param {Element} other
 */
function messageSelector(element, other) {
  const branch = branchOf(element, other);
  const theirs = branchOf(other, element)[0];
  const conversation = branch[0]?.parentElement?.parentElement?.parentElement ?? document.body;
  const editor = findComposer()?.element ?? null;
  if (!theirs) return undefined;
  const names = branch.flatMap((box) => {
    const { lasting, fragile } = namesOf(box);
    // A test id that names no speaker may be this one message's own.
    return [...lasting.filter((name) => !name.endsWith("]") || SPEAKER.test(name)), ...fragile];
  });
  return names.find((selector) => {
    const found = outermost(shownMatches(selector));
    const own = found.filter((each) => branch[0].contains(each));
    return own.length === 1 && own[0].contains(element) && found.every((each) =>
      conversation.contains(each) && !theirs.contains(each) && !each.contains(theirs) && !each.contains(editor));
  });
}

/** The box around an answer's paragraphs, which leaves out its labels. @param {Element} element @param {Element} answer */
function textSelector(element, answer) {
  const blocks = branchOf(element, /** @type {Element} */ (answer.parentElement));
  const box = blocks.find((each) => each.matches("p, ul, ol, blockquote, h1, h2, h3, h4"))?.parentElement;
  if (!box || box === answer || !answer.contains(box)) return undefined;
  const { lasting, fragile } = namesOf(box);
  return [...lasting, ...fragile].find((selector) => {
    const found = shownMatches(selector, answer);
    return found.length === 1 && found[0] === box;
  });
}
