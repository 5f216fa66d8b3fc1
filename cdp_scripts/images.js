// The images that a model made in one turn, as far as the page has loaded them.

/** A page shows a prompt without its markup. @param {string} text */
function lettersOf(text) {
  return text.replace(/[^\p{L}\p{N}]+/gu, "");
}

/** By the turn's mark, or else as the only prompt with this text. @param {Conversation} shown @param {string} text @param {boolean} latest */
function promptShowing(shown, text, latest) {
  if (latest && mark?.text === text) {
    locate(mark, shown);
    return mark.anchor;
  }
  const same = shown.prompts.filter((each) => lettersOf(promptText(each)) === lettersOf(text));
  return same.length === 1 ? same[0] : null;
}

/**
 * Those between the turn's prompt and the next: an image may stand outside the answer's element.
 * @param {string} text the prompt @param {boolean} latest
 */
function generatedImages(text, latest) {
  const shown = conversation();
  const prompt = promptShowing(shown, text, latest);
  if (!prompt) return { found: false, loaded: [], broken: 0, working: false, done: false };
  const next = shown.prompts[shown.prompts.indexOf(prompt) + 1];
  const composer = findComposer() && attachmentArea();
  const images = profile.generated_image
    .flatMap((selector) => shownMatches(selector))
    .filter((each) => each instanceof HTMLImageElement)
    .filter((each) => precedes(prompt, each) && !prompt.contains(each) && (!next || precedes(each, next)))
    .filter((each) => !composer?.contains(each) || composer.contains(prompt));
  const loading = images.filter((each) => !each.complete || !each.getAttribute("src"));
  loading.find((each) => each.loading === "lazy")?.scrollIntoView({ block: "nearest" });
  const answer = shown.answersTo.get(prompt)?.at(-1);
  return {
    found: true,
    loaded: [...new Set(images.filter((each) => each.complete && each.naturalWidth).map((each) => each.currentSrc))],
    broken: images.filter((each) => !loading.includes(each) && !each.naturalWidth).length,
    working: loading.length > 0 || (!next && isBusy(true)),
    done: Boolean(next) || !profile.done.length || Boolean(answer && shown.done.has(answer)),
  };
}
