// The lab, its objects and the seat.

import { control, token } from "./connection.js";
import { byId, element, onSubmit, setChildren, setText, show } from "./dom.js";
import { askForPlace } from "./placing.js";
import { ask } from "./question.js";

const KINDS = { fixed: "", named: "by name", clicked: "followed", tagged: "by tag", attached: "by TF" };
const WAYS = "in the picture, or on the table.";

let state = null;

const listed = (lines) => lines.map((line) => element("li", {}, line));

function showLab({ setup, table, workspace_file }) {
  setText(byId("lab-state"), table ? "is set up" : "is not set up yet");
  byId("lab-state").title = workspace_file ?? "";
  document.body.toggleAttribute("data-wants-sheet", !table || setup.is_searching);
  setText(byId("find-sheet"), setup.is_searching ? "Stop looking" : "Look for the sheet");
  show(byId("save-lab"), setup.is_searching);
  setText(byId("sheet-advice"), setup.advice);
  byId("sheet-sign").className = `sign ${setup.can_save ? "green" : "amber"}`;
  byId("save-lab").querySelector("button").disabled = !setup.can_save;
  show(byId("lab-report"), setup.report && !setup.is_searching);
  show(byId("unchecked"), setup.report?.unchecked.length);
  if (!setup.report) return;
  setText(byId("lab-saved"), setup.report.folder);
  setChildren(byId("lab-weaknesses"), setup.report.weaknesses, listed);
  setChildren(byId("lab-measurements"), setup.report.measurements, listed);
}

async function rename(id) {
  const name = await ask(`A new name for ${id}`, "Rename", id);
  if (name && name !== id) control("rename", { id, name });
}

function move(id) {
  askForPlace(
    `Click ${id}'s new place ${WAYS}`,
    (point) => control("move", { id, point }),
    (spot) => control("move_to_spot", { id, spot }),
  );
}

async function remove(id) {
  if (await ask(`Remove ${id} from the lab?`, "Remove")) control("remove", { id });
}

function objectLine({ id, kind, isSeen }) {
  const button = (label, action) => element("button", { "aria-label": `${label} ${id}`, onclick: () => action(id) }, label);
  const remark = kind === "fixed" ? "" : `${KINDS[kind]}, ${isSeen ? "found" : "not found"}`;
  return element(
    "li",
    { class: "row" },
    element("span", { class: "wide" }, element("strong", {}, id), " ", element("span", { class: "quiet" }, remark)),
    kind === "fixed" ? button("Move", move) : "",
    button("Rename", rename),
    button("Remove", remove),
  );
}

export function showSetup(newest) {
  if (!newest) return;
  const { table, objects, setup } = newest;
  if (!state || setup.is_searching) byId("lab-step").open = !table || setup.is_searching;
  state = newest;
  showLab(state);
  byId("objects-step").disabled = byId("seat-step").disabled = !table;
  const seen = new Set(table?.objects.map((thing) => thing.id));
  const lines = objects.map(({ id, kind }) => ({ id, kind, isSeen: seen.has(id) }));
  setChildren(byId("objects"), lines, () => lines.map(objectLine));
  const seat = table?.seat ? "is placed: whoever is outside it is a bystander" : "is not placed: the nearest person counts";
  setText(byId("seat-state"), seat);
  byId("seat-at-person").disabled = table?.faces.length !== 1;
}

byId("sheet").href = `sheet.pdf?token=${encodeURIComponent(token)}`;
// The objects may lie below the panel's edge.
byId("next").addEventListener("click", () => {
  if (state.table && state.next.part === "setup") setTimeout(() => byId("add-object").elements.name.focus(), 50);
});
byId("accept-places").onclick = () => control("accept_places");
byId("find-sheet").onclick = (event) => control("find_sheet", { on: !state.setup.is_searching }, event.target);
onSubmit(byId("save-lab"), ({ ruler }, button) => control("save_lab", { ruler_mm: ruler.valueAsNumber || null }, button));

onSubmit(byId("add-object"), async (fields, button) => {
  const name = fields.name.value;
  const add = async (how, parameters) => {
    const isDone = await control(how, { name, ...parameters }, button);
    if (isDone && fields.name.value === name) fields.name.value = "";
    return isDone;
  };
  if (button !== fields.click) return add("add_named", {});
  const by_sight = fields.follow.checked;
  askForPlace(
    by_sight ? `Click the middle of ${name} in the picture.` : `Click ${name} ${WAYS}`,
    by_sight ? null : (point) => add("add_at", { point }),
    (spot) => add("add_clicked", { spot, by_sight }),
  );
});

const placeSeat = (point) => control("place_seat", { point, radius: byId("seat-radius").valueAsNumber / 100 || null });
byId("seat-by-click").onclick = () => askForPlace("Click the seat's place beside the table.", placeSeat);
byId("seat-at-person").onclick = () => placeSeat(state.table.faces[0].centre.map((centimetres) => centimetres / 100));
