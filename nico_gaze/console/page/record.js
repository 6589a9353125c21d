// The recording, its trials and its notes. The keys work in every part.

import { control, say } from "./connection.js";
import { byId, clock, counted, element, onSubmit, setChildren, setText, show } from "./dom.js";
import { ask } from "./question.js";

const note = byId("add-note").elements.text;
let state = null;

function badgeOf({ recording, is_unwritten, code }) {
  if (is_unwritten) return ["failing", "Not being saved", recording ? clock(recording.seconds) : ""];
  if (!recording) return ["off", "Not recording", code && `· ${code}`];
  const trial = recording.trial && `trial ${recording.trial.name}`;
  const details = [clock(recording.seconds), code, trial].filter(Boolean).join(" · ");
  return ["on", recording.with_video ? "Recording with video" : "Recording", details];
}

function showBadge() {
  const [kind, words, details] = state ? badgeOf(state) : ["unknown", "Recording state unknown", ""];
  document.body.dataset.recording = kind;
  setText(byId("recording-state"), words);
  setText(byId("recording-detail"), details);
  const title = `${words} · nico_gaze`;
  if (document.title !== title) document.title = title;
}

function trialInWords(recording) {
  if (!recording) return "Start recording first.";
  const { trial } = recording;
  if (!trial) return `${counted(recording.finished_trials, "trial")} done`;
  return [clock(trial.seconds), trial.labels.condition, trial.target].filter(Boolean).join(" · ");
}

function showPlan({ plan, targets }) {
  setChildren(byId("conditions"), [plan.conditions, plan.condition], () =>
    plan.conditions.map((name, index) => {
      const attributes = { "aria-pressed": name === plan.condition, onclick: () => chooseCondition(name) };
      return element("button", attributes, name, " ", element("kbd", {}, String(index + 1)));
    }),
  );
  conditions.defaultValue = plan.conditions.join(", ");
  const choices = [...new Set(["", ...targets, plan.target])];
  setChildren(byId("target"), [choices, plan.target], () =>
    choices.map((name) => new Option(name || "none", name, false, name === plan.target)),
  );
}

export function showRecord(newest) {
  state = newest;
  showBadge();
  if (!state) return;
  const { recording } = state;
  const trial = recording?.trial;
  const { start, video } = byId("start-recording").elements;
  start.disabled = video.disabled = Boolean(recording);
  if (recording) video.checked = recording.with_video;
  else note.value = "";
  byId("stop-recording").disabled = !recording;
  setText(byId("recording-folder"), `Into ${recording?.folder ?? state.recordings}`);
  byId("trial").disabled = note.disabled = byId("add-note").querySelector("button").disabled = !recording;
  setText(byId("trial").firstElementChild, trial ? `End trial ${trial.name}` : `Start trial ${recording?.next_trial ?? ""}`);
  show(byId("abort-trial"), trial);
  setText(byId("trial-state"), trialInWords(recording));
  showPlan(state);
  setChildren(byId("notes"), recording?.notes ?? [], (notes) =>
    notes.map(({ time, text }) => element("li", {}, element("span", { class: "quiet" }, clock(time)), " ", text)).reverse(),
  );
}

// Each mark waits for the one before it, so that quick keys are neither lost nor swapped.
let marking = Promise.resolve();
function inTurn(mark) {
  marking = marking.then(() => (state ? mark() : say("red", "Not marked: there is no connection to the pipeline.")));
}

const chooseCondition = (name) => inTurn(() => control("choose_condition", { name }));

function markTrial(is_aborted) {
  inTurn(() => {
    const trial = state.recording?.trial;
    if (trial) return control("end_trial", { name: trial.name, is_aborted });
    return is_aborted ? say("amber", "No trial is going on. To flag an earlier one, add a note.") : control("start_trial");
  });
}

onSubmit(byId("start-recording"), async ({ video }, button) => {
  if (await control("start_recording", { video: video.checked }, button)) byId("part-record").focus();
});
byId("stop-recording").onclick = async ({ target }) => {
  const { trial } = state.recording;
  if (trial && !(await ask(`Trial ${trial.name} is going on, and would be discarded.`, "Stop anyway"))) return;
  control("stop_recording", {}, target);
};
byId("trial").onclick = (event) => event.detail > 1 || markTrial(false); // a double click is one mark
byId("abort-trial").onclick = () => markTrial(true);
byId("target").onchange = ({ target }) => {
  const name = target.value;
  inTurn(() => control("choose_target", { name }));
};

const conditions = byId("list-conditions").elements.names;
onSubmit(conditions.form, () => conditions.blur());
conditions.onchange = () => {
  const names = conditions.value.split(",");
  inTurn(async () => (await control("list_conditions", { names })) && conditions.form.reset());
};

onSubmit(note.form, async () => {
  const text = note.value;
  note.value = "";
  note.blur(); // so that the keys mark trials again at once
  if (!(await control("add_note", { text }))) note.value ||= text;
});

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox])");
  if (isTyping && event.key === "Escape") event.target.blur();
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
  if (state?.check.prompt || isTyping || !isPlain || document.querySelector("dialog:modal")) return;
  const key = event.key.toLowerCase();
  const condition = state?.plan.conditions[Number(key) - 1];
  if (key === "t" || key === "x") markTrial(key === "x");
  else if (condition) chooseCondition(condition);
  else if (key === "n") {
    location.hash = "record";
    setTimeout(() => note.focus());
  } else return;
  event.preventDefault();
});
