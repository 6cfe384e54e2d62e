"""Writes and reads the dumps of AthenaK and Athena++, apart from the program."""

import itertools
from dataclasses import dataclass

import h5py
import numpy as np
from smooth_flow import GAMMA, SPIN, cartesian_flow, spherical_flow

ATHENAK_NAMES = ["dens", "eint", "velx", "vely", "velz", "bcc1", "bcc2", "bcc3"]
ATHENAPP_NAMES = ["rho", "press", "vel1", "vel2", "vel3", "Bcc1", "Bcc2", "Bcc3"]


@dataclass
class Mesh:
    """`refines(level, low, high)` is given a block's corners, as shares of the root grid."""

    root: tuple
    size: tuple
    refines: object = lambda *_: False

    def __post_init__(self):
        self.root, self.size, self.leaves = np.array(self.root), np.array(self.size), []
        pending = [(0, np.array(place)) for place in np.ndindex(*self.root // self.size)]
        while pending:
            level, place = pending.pop()
            faces = self.faces(level, place)
            if self.refines(level, *(np.array([each[end] for each in faces]) for end in (0, -1))):
                steps = itertools.product(*(range(2 if count > 1 else 1) for count in self.root))
                pending += [(level + 1, 2 * place + step) for step in steps]
            else:
                self.leaves.append((level, place))

    def faces(self, level, place):
        counts = np.where(self.root > 1, self.root << level, 1)
        return [(at * n + np.arange(n + 1)) / count for at, n, count in zip(place, self.size, counts, strict=True)]


def nested_boxes(levels, size=(8, 8, 8)):
    """Four blocks along each axis, of which each level refines the middle two."""

    def refines(level, low, high):
        return level + 1 < levels and max(abs(np.array([low, high]) - 0.5).ravel()) <= 0.25 / 2**level

    return Mesh(4 * np.array(size), size, refines)


def middles(faces):
    """The centres as a grid of [k, j, i] for each axis."""
    return np.meshgrid(*((each[1:] + each[:-1]) / 2 for each in faces[::-1]), indexing="ij")[::-1]


def write_athenak(path, mesh, reach=12, time=0.0, cycle=0, flow=None, deck="", printed=None, ranks=0, spin=SPIN):
    """`flow(x, y, z)` gives the primitives. `deck` is added to the input deck, and so overrides it."""
    flow = flow or (lambda x, y, z: cartesian_flow(x, y, z, time, spin))
    reach = np.broadcast_to(reach, 3)
    text = "<mesh>\nnghost = 2\n"
    for axis, (count, edge) in enumerate(zip(mesh.root, reach, strict=True), 1):
        text += f"nx{axis} = {count}\nx{axis}min = {-edge}\nx{axis}max = {edge}\n"
    text += "<meshblock>\n" + "".join(f"nx{axis} = {count}\n" for axis, count in enumerate(mesh.size, 1))
    text += f"<coord>\ngeneral_rel = true\nminkowski = 0\na = {spin}\n<mhd>\neos = ideal\ngamma = {GAMMA}\n"
    text += f"{deck}\n<par_end>\n"
    items = [("size of preheader", 5), ("time", printed or f"{time:.16e}"), ("cycle", cycle)]
    items += [("size of location", 8), ("size of variable", 4), ("number of variables", 8)]
    header = "Athena binary output version=1.1\n" + "".join(f"  {key}={value}\n" for key, value in items)
    header += f"  variables:  {'  '.join(ATHENAK_NAMES)}  \n  header offset={len(text)}\n{text}"
    records = []
    for level, place in mesh.leaves:
        faces = [(2 * each - 1) * edge for each, edge in zip(mesh.faces(level, place), reach, strict=True)]
        whole = np.array([*(end for count in mesh.size for end in (2, count + 1)), *place, level], "<i4")
        bounds = np.array([each[[0, -1]] for each in faces], "<f8")
        records.append(whole.tobytes() + bounds.tobytes() + flow(*middles(faces)).astype("<f4").tobytes())
    for rank, blocks in enumerate(np.array_split(range(len(records)), max(ranks, 1))):
        target = path.parent / f"rank_{rank:08}" / path.name if ranks else path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(header.encode() + b"".join(records[block] for block in blocks))
    return path


def read_athenak(path):
    """The variables of one file by name, each as [block, i, j, k] with any ghost zones."""
    with path.open("rb") as file:
        lines = []
        while not lines or not lines[-1].startswith("header offset"):
            lines.append(file.readline().decode().strip())
        body = file.read()[int(lines[-1].split("=")[1]) :]
    names = lines[-2].split()[1:]
    first, last = np.frombuffer(body, "<i4", 6).reshape(3, 2).T
    values = np.frombuffer(body, [("head", "V88"), ("values", "<f4", (len(names), *(last - first + 1)[::-1]))])[
        "values"
    ]
    return {name: values[:, index].swapaxes(1, 3) for index, name in enumerate(names)}


def write_athenapp(path, mesh, radius=lambda x: 1.3 * 10**x, theta=lambda x: np.pi * x, time=0.0, flow=None):
    """`radius` and `theta` place the faces, given as shares of the root grid."""
    flow = flow or (lambda *position: spherical_flow(*position, time))
    maps = (radius, theta, lambda x: 2 * np.pi * x)
    faces = [[place(each) for place, each in zip(maps, mesh.faces(*leaf), strict=True)] for leaf in mesh.leaves]
    centres = (middles([np.log(r), *angles]) for r, *angles in faces)
    values = np.array([flow(np.exp(log_r), *angles) for log_r, *angles in centres]).swapaxes(0, 1)
    values[1] *= GAMMA - 1
    path.parent.mkdir(exist_ok=True)
    with h5py.File(path, "w") as file:
        file.attrs.update(Coordinates=np.bytes_("kerr-schild"), Time=np.float32(time), NumCycles=0)
        file.attrs.update(RootGridSize=mesh.root, MeshBlockSize=mesh.size, NumMeshBlocks=len(faces))
        file.attrs.update(DatasetNames=np.array(["prim", "B"], "S21"), NumVariables=[5, 3])
        file.attrs["VariableNames"] = np.array(ATHENAPP_NAMES, "S21")
        for axis, place in enumerate(maps):
            file.attrs[f"RootGridX{axis + 1}"] = np.float32([place(0.0), place(1.0), -1])
            file[f"x{axis + 1}f"] = np.float32([each[axis] for each in faces])
        file["Levels"], file["LogicalLocations"] = zip(*mesh.leaves, strict=True)
        file["prim"], file["B"] = values[:5].astype("f4"), values[5:].astype("f4")
    return path
