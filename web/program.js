/* The program's functions and call paths, from src/html/program.c. Numbers are those of struct profile.
 *
 * data.program has `modules` and `files` (paths), and these tables, each an object of equally long arrays.
 * -1 stands for none.
 *   functions  name, kind, module, file, line, role
 *   frames     function, file, line
 *   locations  first_frame, frame_count (innermost first)
 *   contexts   parent, location, call, owner: the nearest function of the user's own (0 is the root, and a parent precedes its children)
 *   calls      parent, function (the tree of functions, likewise)
 */

const FunctionKind = { named: 0, unnamed: 1, region: 2, marker: 3, call: 4 };

/** @typedef {{function: number, name: string, file: string | null, line: number}} Frame */

/** @param {number} id @returns {string} */
function functionName(id) {
  return data.program.functions.name[id];
}

/** The name of its colour: user, library, mpi, openmp or idle. @param {number} id @returns {string} */
function functionRole(id) {
  return data.program.functions.role[id];
}

/** The function that the reader chose, or -1. The fragment may hold its number or its name. */
function chosenFunction() {
  const chosen = getState("function") ?? "";
  const names = data.program.functions.name;
  return /^\d+$/.test(chosen) && Number(chosen) < names.length ? Number(chosen) : names.indexOf(chosen);
}

/** The frames of a context, innermost first. @param {number} context @returns {Frame[]} */
function stackOf(context) {
  const { contexts, locations, frames, files } = data.program;
  const stack = [];
  for (; context > 0; context = contexts.parent[context]) {
    const location = contexts.location[context];
    for (let i = 0; i < locations.frame_count[location]; i++) {
      const frame = locations.first_frame[location] + i;
      const id = frames.function[frame];
      stack.push({ function: id, name: functionName(id), file: files[frames.file[frame]] ?? null, line: frames.line[frame] });
    }
  }
  return stack;
}

/** A function's name, as a link to a view of it. @param {number} id @param {string} view */
function functionLink(id, view = "callers") {
  const name = functionName(id);
  return el("a", { class: "name", href: linkTo({ view, function: id }), title: name },
    colourDot(functionRole(id)), name);
}

/** What the colours of functions mean. */
function roleLegend() {
  const roles = { user: "Your code", library: "System", mpi: "MPI", openmp: "OpenMP", idle: "Region or other" };
  return colourKey(Object.entries(roles).filter(([role]) => data.program.functions.role.includes(role)));
}

/** A field whose text is kept in the fragment as `search`. @param {() => void} changed */
function searchBox(changed) {
  const box = el("input", {
    type: "search", class: "search", placeholder: "Search functions  ( / )", "aria-label": "Search functions",
    value: getState("search"), "data-focus": "search",
    oninput: () => {
      noteState({ search: box.value });
      changed();
    },
  });
  return box;
}

/** @returns {(id: number) => boolean} Whether a function's name holds the text that is sought. */
function searchTest() {
  const sought = (getState("search") ?? "").toLowerCase();
  return (id) => functionName(id).toLowerCase().includes(sought);
}
