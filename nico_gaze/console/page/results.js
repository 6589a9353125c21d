// The recordings, and the study's report.

import { control, read, token } from "./connection.js";
import { byId, clock, element, setChildren, setText, show } from "./dom.js";

const PERIOD = 1500; // milliseconds
const PATIENCE = 20000;

let state = null;
let due = 0;

function stateOf({ name, has_ended, problem }) {
  if (problem) return `Damaged: ${problem}`;
  if (has_ended) return "Whole";
  return state?.recording?.folder.endsWith(`/${name}`) ? "Being recorded" : "Broke off";
}

function cellsOf(sitting) {
  const started = sitting.started ? sitting.started.slice(0, 16).replace("T", " ") : sitting.name;
  const length = sitting.seconds === null ? "" : clock(sitting.seconds);
  const codes = sitting.participants.join(", ") || "no code";
  return [started, codes, length, sitting.trials, sitting.notes, sitting.has_video ? "yes" : "no", stateOf(sitting)];
}

function reportInWords({ is_running, exists, is_outdated, has_failed }) {
  if (is_running) return "Making the report…";
  if (has_failed) return "The report could not be made in full:";
  if (!exists) return "There is no report yet.";
  return is_outdated ? "The report lacks the newest recordings; make it again." : "The report is up to date.";
}

async function update() {
  due = Infinity;
  const results = await read("api/results", PATIENCE).catch(() => null);
  due = performance.now() + PERIOD;
  if (!results) return;
  const { sittings, report } = results;
  show(byId("sittings"), sittings.length);
  show(byId("no-sittings"), !sittings.length);
  setChildren(byId("sittings").tBodies[0], sittings.map(cellsOf), (rows) =>
    rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, String(cell))))),
  );
  byId("make-report").disabled = report.is_running || !sittings.length;
  for (const id of ["open-report", "report-files"]) show(byId(id), report.exists && !report.is_running);
  setText(byId("report-state"), reportInWords(report));
  setText(byId("report-message"), report.is_running ? "" : report.message);
}

export function showResults(newest) {
  state = newest;
  if (!state || byId("part-results").hidden) return;
  setText(byId("results-folder"), `in ${state.recordings}`);
  if (performance.now() >= due) update();
}

const addressOf = (name) => `report/${encodeURIComponent(token)}/${name}`;
byId("open-report").href = addressOf("report.html");
for (const link of byId("report-files").children) link.href = addressOf(link.download);
byId("make-report").onclick = async ({ target }) => {
  await control("make_report", {}, target);
  update();
};
