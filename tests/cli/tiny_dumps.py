"""Dumps of a few hundred cells in both formats, with any header."""

import h5py
import numpy as np
from smooth_flow import SPIN, spherical_flow

CELLS = (10, 8, 4)
START = np.array([np.log(1.5), 0, 0])
END = np.array([np.log(12), 1, 2 * np.pi])
GAMMA = 13 / 9
NAMES = ["RHO", "UU", "U1", "U2", "U3", "B1", "B2", "B3"]


def ring(time=0.0):
    """The primitives of a hot ring with a turning lump, as [primitive, x1, x2, x3]."""
    centres = (low + (high - low) * (np.arange(n) + 0.5) / n for low, high, n in zip(START, END, CELLS, strict=True))
    x1, x2, phi = np.meshgrid(*centres, indexing="ij")
    r = np.exp(x1)
    rho = np.sin(np.pi * x2) ** 4 * (1.5 + np.cos(phi - time / 5)) / r
    return np.array([rho, rho / r, -0.05 / r, 0 * r, 0.4 / r**1.5, 0.3 / r**3, 0.02 / r**2, 0.3 / r**2], "f4")


def write_kharma(path, deck=None, time=0.0, end=END, fields=None, libver=None, **storage):
    """`deck` adds or replaces "block/key" parameters, and removes those that are None."""
    usual = {"coordinates/base": "ks", "coordinates/transform": "fmks", "coordinates/a": 0.5, "GRMHD/gamma": GAMMA}
    lines = [(*key.rsplit("/", 1), value) for key, value in (usual | (deck or {})).items() if value is not None]
    values = ring(time)
    primitives = {"rho": values[0], "u": values[1], "uvec": values[2:5], "B": values[5:]} | (fields or {})
    path.parent.mkdir(exist_ok=True)
    with h5py.File(path, "w", libver=libver) as file:
        for name, field in primitives.items():
            file.create_dataset(f"prims.{name}", data=field.swapaxes(-1, -3)[None], **storage)
        file["Levels"], file["LogicalLocations"] = [0], [[0, 0, 0]]
        file.create_group("Input").attrs["File"] = "".join(
            f"<{block}>\n{key} = {value}\n" for block, key, value in lines
        )
        file.create_group("Info").attrs.update(
            Time=time,
            NumMeshBlocks=1,
            IncludesGhost=0,
            NGhost=4,
            MeshBlockSize=CELLS,
            RootGridSize=CELLS,
            RootGridDomain=np.stack([START, end, np.ones(3)], axis=1).ravel(),
            OutputFormatVersion=3,
            OutputDatasetNames=[f"prims.{name}" for name in primitives],
        )
    return path


def write_refined_kharma(path, mesh, time=0.0):
    """The smooth flow in MKS, on a `Mesh` of athena_dumps.py."""
    start, end, hslope = np.array([np.log(1.3), 0, 0]), np.array([np.log(13), 1, 2 * np.pi]), 0.5
    blocks = []
    for leaf in mesh.leaves:
        faces = (low + (high - low) * each for low, high, each in zip(start, end, mesh.faces(*leaf), strict=True))
        phi, x2, x1 = np.meshgrid(*[(each[1:] + each[:-1]) / 2 for each in faces][::-1], indexing="ij")
        values = spherical_flow(np.exp(x1), np.pi * x2 + (1 - hslope) / 2 * np.sin(2 * np.pi * x2), phi, time)
        values[[2, 5]] /= np.exp(x1)
        values[[3, 6]] /= np.pi * (1 + (1 - hslope) * np.cos(2 * np.pi * x2))
        blocks.append(values.astype("f4"))
    write_kharma(path, {"coordinates/transform": "mks", "coordinates/a": SPIN, "coordinates/hslope": hslope}, time)
    with h5py.File(path, "r+") as file:
        items = {"prims.rho": 0, "prims.u": 1, "prims.uvec": np.s_[2:5], "prims.B": np.s_[5:]}
        items = {name: np.array(blocks)[:, channels] for name, channels in items.items()}
        for name, values in (
            items | dict(zip(["Levels", "LogicalLocations"], zip(*mesh.leaves, strict=True), strict=True))
        ).items():
            del file[name]
            file[name] = values
        file["Info"].attrs.update(NumMeshBlocks=len(blocks), MeshBlockSize=mesh.size, RootGridSize=mesh.root)
        file["Info"].attrs["RootGridDomain"] = np.stack([start, end, np.ones(3)], axis=1).ravel()
    return path


def write_iharm(path, header=None, time=0.0, primitives=None, more=None):
    """`header` adds, replaces or removes items as `deck` does above. `more` names primitives after the eighth."""
    more = more or {}
    usual = {"metric": "MMKS", "gam": GAMMA, "prim_names": np.array([*NAMES, *more], "S20")}
    usual |= geometry("mmks", mks_smooth=0.5, poly_xt=0.82, poly_alpha=14.0)
    for axis, (low, high, n) in enumerate(zip(START, END, CELLS, strict=True), 1):
        usual |= {f"n{axis}": n, f"geom/startx{axis}": low, f"geom/dx{axis}": (high - low) / n}
    path.parent.mkdir(exist_ok=True)
    with h5py.File(path, "w") as file:
        file["t"] = time
        file["prims"] = np.stack([*(ring(time) if primitives is None else primitives), *more.values()], -1).astype("f4")
        for name, value in (usual | (header or {})).items():
            if value is not None:
                file[f"header/{name}"] = np.bytes_(value) if isinstance(value, str) else value
    return path


def geometry(group, **more):
    return {f"geom/{group}/{name}": value for name, value in ({"a": 0.5, "hslope": 0.3} | more).items()}
