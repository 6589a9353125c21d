// Who the participant is, and the check of their accuracy.

import { control } from "./connection.js";
import { byId, counted, element, onSubmit, setChildren, setText, show } from "./dom.js";
import { ask } from "./question.js";

const form = byId("lock");
const prompt = byId("prompt");
const NOBODY = 0;
let state = null;
let clicked = null; // a person's id

// The face that was clicked, while it is in view. Without a click, it is the only one.
export function chosenFace() {
  const ids = state?.people.map((person) => person.id) ?? [];
  if (clicked !== null) return ids.includes(clicked) ? clicked : null;
  return ids.length === 1 ? ids[0] : null;
}

export function chooseFace(id) {
  clicked = id;
  location.hash = "participant";
  setTimeout(() => form.elements.code.focus(), 50); // once its part has opened
}

function unconfirmedCard(id, code, isRecorded) {
  const onclick = (event) => control("confirm", { id }, event.target);
  return element(
    "div",
    { class: "card warning" },
    element("h2", {}, isRecorded ? "If this is the next participant, give their code below." : `Is person ${id} the participant ${code}?`),
    isRecorded
      ? element("p", {}, element("button", { onclick }, `No, it is ${code} again`))
      : element("p", { class: "row" }, element("button", { class: "main", onclick }, `Yes, confirm ${code}`), "If not, give a new code."),
  );
}

function showLock({ people, code, is_recorded }) {
  const chosen = chosenFace();
  setText(byId("participant-title"), code ? `Participant: ${code}` : "No participant yet");
  setChildren(byId("faces"), [people.map(({ id, name }) => ({ id, name })), chosen], ([faces]) =>
    faces.map(({ id, name }) =>
      element("button", { type: "button", "aria-pressed": id === chosen, onclick: () => chooseFace(id) }, name),
    ),
  );
  form.querySelector(".main").disabled = chosen === null;
  show(byId("unlock"), code);
  const hint = people.length ? "Click the participant's face, or their button." : "No face is in view.";
  setText(byId("lock-hint"), chosen === null ? hint : "");
  const unconfirmed = people.filter((person) => person.identity === "unconfirmed").map((person) => person.id);
  setChildren(byId("unconfirmed"), [unconfirmed, code, is_recorded], () =>
    unconfirmed.map((id) => unconfirmedCard(id, code, is_recorded)),
  );
}

function showPrompt(now) {
  const isNew = now && prompt.hidden;
  show(prompt, now);
  if (!now) return;
  if (isNew) byId("cancel-check").focus();
  prompt.classList.toggle("measuring", now.is_measuring);
  setText(byId("prompt-count"), `Look ${now.number} of ${now.count}`);
  setText(byId("prompt-target"), now.target === "robot" ? "the robot" : now.target.replaceAll("_", " "));
  setText(byId("prompt-phase"), now.is_measuring ? "Measuring: they keep looking." : "Read this out.");
}

function showCheck({ check: result, failure, is_kept }) {
  setText(byId("check-title"), state.code ? `Check of accuracy: ${state.code}` : "Check of accuracy");
  show(byId("check-failure"), failure);
  setText(byId("check-failure").lastElementChild, failure);
  show(byId("check-hint"), !result);
  show(byId("check-result"), result && !failure);
  if (!result) return;
  show(byId("check-poor"), state.is_check_poor);
  const seen = result.looks.filter((look) => look.seen).length;
  setText(byId("check-degrees"), result.accuracy_deg === null ? "–" : `${result.accuracy_deg.toFixed(1)}°`);
  setText(byId("check-centimetres"), result.accuracy_cm === null ? "–" : `${result.accuracy_cm.toFixed(1)} cm`);
  setText(byId("check-right"), `${result.looks.filter((look) => look.right).length} of ${result.looks.length}`);
  show(byId("check-unseen"), seen < result.looks.length);
  const unseen = `The figures rest on ${seen} of ${counted(result.looks.length, "look")}; in the others the eyes were not seen.`;
  setText(byId("check-unseen").lastElementChild, unseen);
  const unkept = state.code ? "It is kept if their recording starts within 15 minutes." : "Without a code, it is not kept.";
  setText(byId("check-kept"), is_kept ? "It is kept in the recording." : unkept);
}

export function showParticipant(newest) {
  state = newest;
  showPrompt(state?.check.prompt);
  if (!state) return;
  showLock(state);
  showCheck(state.check);
}

// Typing settles whose code it is, so that it cannot pass to somebody who is alone in view a moment later.
form.elements.code.oninput = () => (clicked ??= chosenFace() ?? NOBODY);
onSubmit(form, async ({ code }, button) => {
  const given = code.value;
  const isDone = await control("lock", { code: given, id: chosenFace() }, button);
  if (!isDone || code.value !== given) return; // what has been typed meanwhile stays, with its face
  clicked = null;
  form.reset();
});
byId("unlock").onclick = async () => {
  if (await ask(`Release ${state.code}? Looks then carry no code.`, "Release")) control("unlock");
};
onSubmit(byId("start-check"), ({ seconds }, button) => control("start_check", { seconds: seconds.valueAsNumber }, button));
byId("cancel-check").onclick = () => control("cancel_check");
prompt.onkeydown = (event) => event.key === "Escape" && control("cancel_check");
