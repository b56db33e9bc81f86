/* What the files of an imported run hold, from src/views/imported.c. */

/** A run that Hookline recorded can have anything. @param {string} kind Of src/profile/origin.c. @returns {boolean} */
function holds(kind) {
  return data.report?.run.imported?.holds.includes(kind) ?? true;
}

function hasOnlyRegions() {
  return holds("regions") && !holds("function_times");
}

function regionClock() {
  return holds("wall_time") ? "wall" : "CPU";
}

/** What stands in place of a figure that the files do not hold. */
function absence() {
  return `not in ${data.report.run.imported.tool}'s files`;
}

/** Whether the run can have anything for a view. @param {string} name */
function holdsView(name) {
  if (name === "regions") return hasOnlyRegions();
  if (name === "flame") return !hasOnlyRegions() || holds("call_paths");
  if (name === "functions" || name === "callers") return !hasOnlyRegions();
  return name === "overview" || holds("recording");
}
