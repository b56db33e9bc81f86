/* All that the reader chose lies in the URL's fragment, so that a link or the Back button restores it.
 * Shared keys: view, rank, thread, from, to (seconds), function (its number), theme. */

/** @typedef {Record<string, string | number | null>} StateChanges A key that is null or "" is removed. */

/** @param {string} key */
function getState(key) {
  return new URLSearchParams(location.hash.slice(1)).get(key);
}

/** The `href` of a link that makes these changes. @param {StateChanges} changes */
function linkTo(changes, fragment = location.hash) {
  const state = new URLSearchParams(fragment.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === "") state.delete(key);
    else state.set(key, String(value));
  }
  return `#${state.toString().replaceAll("%2C", ",")}`;
}

/** Makes the changes as a step in the history, and draws the view again. @param {StateChanges} changes */
function setState(changes) {
  history.pushState(null, "", linkTo(changes));
  drawPage();
}

/** For a view that has already drawn the change, as while panning. @param {StateChanges} changes */
function noteState(changes) {
  history.replaceState(null, "", linkTo(changes));
  for (const link of byId("view").querySelectorAll("a[href^='#']")) {
    link.setAttribute("href", linkTo(changes, link.getAttribute("href") ?? ""));
  }
  drawToolbar();
}
