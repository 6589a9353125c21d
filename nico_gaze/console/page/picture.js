// The camera's picture, with its marks.

import { byId, setText, show } from "./dom.js";
import { Drawing, pointOf } from "./drawing.js";
import { chooseFace, chosenFace } from "./participant.js";
import { isPlacing, placeAtSpot } from "./placing.js";

const [image, svg] = [byId("picture-image"), byId("picture-marks")];
let picture = null;

function captionOf(state) {
  if (state.is_frozen) return "This picture does not change: the camera may be frozen";
  return state.played ? `Playing ${state.played}` : "";
}

export function showPicture(state) {
  picture = state?.picture;
  show(image, picture);
  show(svg, picture);
  show(byId("no-picture"), state && !state.is_live);
  setText(byId("picture-caption"), picture ? captionOf(state) : "");
  byId("picture").classList.toggle("frozen", Boolean(state?.is_frozen));
  if (state && !state.is_live) setText(byId("no-picture"), `No picture. ${state.readiness[0].advice}`);
  if (!picture) return image.removeAttribute("src");

  image.src = `data:image/jpeg;base64,${picture.jpeg}`;
  image.onload = () => (image.dataset.stamp = state.stamp); // of the picture that is shown
  const [width, height] = picture.size;
  const drawing = new Drawing(svg, [0, 0, width, height]);
  drawing.objects(picture.objects);
  drawing.people(picture, state.people, document.body.dataset.part === "participant" ? chosenFace() : null);
  drawing.hands(picture.hands, state.hands);
  for (const [x, y] of state.setup.corners) drawing.ring([x * width, y * height], 0, "corner", { r: 2 * drawing.pixel });
  drawing.finish();
}

svg.addEventListener("click", (event) => {
  const [x, y] = pointOf(event, svg);
  if (isPlacing()) {
    const spot = [x / picture.size[0], y / picture.size[1]];
    if (spot.every((share) => share >= 0 && share <= 1)) placeAtSpot(spot);
    return;
  }
  const reach = ({ centre, radius }) => Math.hypot(centre[0] - x, centre[1] - y) / radius;
  const [nearest] = picture.faces.filter((face) => reach(face) < 1.3).sort((a, b) => reach(a) - reach(b));
  if (nearest) chooseFace(nearest.id);
});
