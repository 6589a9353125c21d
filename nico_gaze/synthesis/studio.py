"""A thin layer over Blender's Cycles: meshes, materials, light and a camera."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import cv2
import numpy as np

from nico_gaze.files import silenced
from nico_gaze.geometry.arrays import Image, Numbers, RotationMatrix, Vector, Vectors
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.synthesis.meshes import Mesh

SKIES = ("interior", "studio", "courtyard", "city", "forest", "sunrise", "sunset", "night")  # Blender's, CC0
OPTICAL_TO_BLENDER = np.diag([1.0, -1.0, -1.0])
WORLD_DOWN = np.array([0.0, 0.0, -1.0])


def place(thing: Any, rotation: RotationMatrix, position: Vector) -> None:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, position
    thing.matrix_world = matrix.T.tolist()


def reshape(thing: Any, vertices: Vectors) -> None:
    thing.data.attributes["position"].data.foreach_set("vector", vertices.astype(np.float32).ravel())
    thing.data.update()


def paint(thing: Any, colours: Numbers) -> None:
    rgba = np.ones((len(thing.data.vertices), 4), np.float32)
    rgba[:, :3] = colours
    thing.data.color_attributes["colour"].data.foreach_set("color", rgba.ravel())


def _node(tree: Any, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for name, value in (inputs or {}).items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[name])
        else:
            node.inputs[name].default_value = value
    return node.outputs[0]


def _new_material() -> tuple[Any, Any, Any]:
    material = bpy.data.materials.new("material")
    material.use_nodes = True
    material.cycles.emission_sampling = "NONE"
    return material, material.node_tree, material.node_tree.nodes["Material Output"].inputs[0]


def opaque(roughness: float, gloss: float, glow: float = 0.0, detail: Image | None = None) -> Any:
    """Vertex colours under a clear coat. `glow` stands in for light scattered inside the skin."""
    material, tree, output = _new_material()
    colour = _node(tree, "VertexColor", layer_name="colour")
    if detail is not None:
        image = bpy.data.images.new("detail", *detail.shape[::-1], float_buffer=True, is_data=True)
        image.pixels.foreach_set(np.dstack([detail] * 3 + [np.ones_like(detail)]).astype(np.float32).ravel())
        texture = _node(tree, "TexImage", {0: _node(tree, "UVMap")}, image=image)
        colour = _node(tree, "VectorMath", {0: colour, 1: texture}, operation="MULTIPLY")
    shader = _node(tree, "BsdfDiffuse", {0: colour})
    if gloss:
        coat = _node(tree, "BsdfAnisotropic", {0: (1, 1, 1, 1), "Roughness": roughness}, distribution="GGX")
        shader = _node(tree, "MixShader", {0: gloss, 1: shader, 2: coat})
    if glow:
        shader = _node(tree, "AddShader", {0: shader, 1: _node(tree, "Emission", {0: colour, 1: glow})})
    tree.links.new(shader, output)
    return material


def cornea() -> Any:
    """Bends the camera's rays but lets light straight through, so the iris needs no caustics."""
    material, tree, output = _new_material()
    glass = _node(tree, "BsdfGlass", {"IOR": 1.376, "Roughness": 0})
    is_camera_ray = _node(tree, "LightPath")
    tree.links.new(_node(tree, "MixShader", {0: is_camera_ray, 1: _node(tree, "BsdfTransparent"), 2: glass}), output)
    return material


def spectacle_lens(reflection: Numbers) -> Any:
    material, tree, output = _new_material()
    clear = _node(tree, "BsdfTransparent", {0: (*(0.97 - reflection), 1)})
    mirror = _node(tree, "BsdfAnisotropic", {0: (*reflection, 1), "Roughness": 0.02}, distribution="GGX")
    tree.links.new(_node(tree, "AddShader", {0: clear, 1: mirror}), output)
    return material


class Studio:
    """Blender's one scene. Making a new studio empties it."""

    def __init__(self, sky: str, sky_strength: float) -> None:
        for kind in ("objects", "meshes", "materials", "images", "lights", "cameras", "worlds"):
            bpy.data.batch_remove(list(getattr(bpy.data, kind)))
        self._scene = scene = bpy.context.scene
        self._set_sky(sky, sky_strength)
        scene.camera = self._link(bpy.data.cameras.new("camera"))
        scene.camera.data.clip_start = 0.02
        self._lamps = [self._link(bpy.data.lights.new("lamp", "SUN")) for _ in range(2)]

        scene.render.engine = "CYCLES"
        scene.render.use_persistent_data = True
        scene.render.use_compositing = scene.render.use_sequencer = False
        scene.render.image_settings.file_format = "HDR"
        scene.render.threads_mode, scene.render.threads = "FIXED", 1
        cycles = scene.cycles
        cycles.max_bounces, cycles.diffuse_bounces, cycles.glossy_bounces = 3, 1, 1
        cycles.caustics_reflective = cycles.caustics_refractive = False
        cycles.use_adaptive_sampling = cycles.use_light_tree = False
        cycles.sample_clamp_indirect, cycles.filter_width = 2, 1.2
        cycles.denoising_quality, cycles.denoising_prefilter = "FAST", "NONE"
        cycles.denoising_input_passes = "RGB_ALBEDO"

    def _link(self, data: Any) -> Any:
        thing = bpy.data.objects.new("thing", data)
        self._scene.collection.objects.link(thing)
        return thing

    def _set_sky(self, name: str, strength: float) -> None:
        image = bpy.data.images.load(f"{bpy.utils.system_resource('DATAFILES')}/studiolights/world/{name}.exr")
        pixels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(pixels)
        world = self._scene.world = bpy.data.worlds.new("world")
        world.use_nodes = True
        background = world.node_tree.nodes["Background"]
        world.node_tree.links.new(_node(world.node_tree, "TexEnvironment", image=image), background.inputs[0])
        background.inputs[1].default_value = strength / pixels.reshape(-1, 4)[:, :3].mean()
        world.cycles.sampling_method, world.cycles.sample_map_resolution = "MANUAL", 128

    def add(self, mesh: Mesh, material: Any, uvs: Numbers | None = None) -> Any:
        data = bpy.data.meshes.new("mesh")
        data.vertices.add(len(mesh.vertices))
        data.loops.add(mesh.quads.size)
        data.polygons.add(len(mesh.quads))
        data.attributes[".corner_vert"].data.foreach_set("value", mesh.quads.astype(np.int32).ravel())
        data.polygons.foreach_set("loop_start", np.arange(0, mesh.quads.size, 4, dtype=np.int32))
        data.update(calc_edges=True)
        data.color_attributes.new("colour", "FLOAT_COLOR", "POINT")
        if uvs is not None:
            data.uv_layers.new().uv.foreach_set("vector", uvs[mesh.quads].astype(np.float32).ravel())
        data.materials.append(material)
        thing = self._link(data)
        paint(thing, mesh.colours)
        reshape(thing, mesh.vertices)
        return thing

    def set_lamp(self, index: int, toward_lamp: Vector, strength: float, size: float) -> None:
        """A far lamp whose disc is `size` radians across."""
        lamp = self._lamps[index]
        place(lamp, optical_frame(toward_lamp, WORLD_DOWN), np.zeros(3))
        lamp.data.energy, lamp.data.angle = strength, size

    def render(
        self,
        rotation: RotationMatrix,
        position: Vector,
        size: tuple[int, int],
        focal: float,
        samples: int,
        fisheye: bool = False,
    ) -> Image:
        """Linear BGR through an ideal pinhole or equidistant lens, given its optical frame's pose."""
        scene, camera = self._scene, self._scene.camera
        place(camera, rotation @ OPTICAL_TO_BLENDER, position)
        camera.data.type = "PANO" if fisheye else "PERSP"
        camera.data.sensor_fit, camera.data.lens = "HORIZONTAL", camera.data.sensor_width * focal / size[0]
        if fisheye:
            camera.data.panorama_type, camera.data.fisheye_fov = "FISHEYE_EQUIDISTANT", size[0] / focal
        # Blender's fisheye is round only in a square picture, so it is cut from one.
        scene.render.resolution_x, scene.render.resolution_y = size[0], size[0] if fisheye else size[1]
        scene.render.use_border = scene.render.use_crop_to_border = fisheye
        spare = (1 - size[1] / size[0]) / 2
        scene.render.border_min_y, scene.render.border_max_y = spare, 1 - spare
        scene.cycles.samples, scene.cycles.seed = samples, int(abs(position.sum()) * 1e6)  # new noise each time
        with tempfile.TemporaryDirectory() as folder, silenced(1):
            scene.render.filepath = str(Path(folder, "frame.hdr"))
            bpy.ops.render.render(write_still=True)
            return np.asarray(cv2.imread(scene.render.filepath, cv2.IMREAD_UNCHANGED))


def develop(linear: Image, exposure: float) -> Image:
    """Linear light to 8 bits, with a camera's soft shoulder."""
    return (255 * np.tanh(np.maximum(linear * exposure, 0)) ** (1 / 2.2) + 0.5).astype(np.uint8)
