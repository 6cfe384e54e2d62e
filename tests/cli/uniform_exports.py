"""Writes one state in the layouts in which BHAC, KORAL and H-AMR hand their runs to ray tracers."""

import h5py
import numpy as np

SPIN, GAMMA = 0.5, 13 / 9
INNER, OUTER = 1.55, 27.0
CONFIG = """
black_hole: {mass: 6.5018317e9 Msun, distance: 16.9 Mpc}
plasma: {mass_unit: 4e25 g, r_high: 20, r_max: 20}
camera:
  {inclination: 140 deg, azimuth: 50 deg, fov: 90 uas, pixels: 16, radius: 100000, offset: [-0.01, 0], supersample: 1}
frequencies: 230 GHz
pictures: false
output: out
"""
KORAL = {
    "mks2": {"mksr0": -0.6, "mksh0": 0.7},
    "mks3": {"mksr0": -1.35, "mksh0": 0.6, "mksmy1": 0.002, "mksmy2": 0.02, "mksmp0": 1.3},
}


def lengths_of(dump):
    """An iharm dump's primitives, with vectors as lengths along r, theta and phi, so that they suit any grid."""
    with h5py.File(dump) as file:
        values = np.moveaxis(file["prims"][..., :8].astype(float), -1, 0)
        r = np.exp(file["header/geom/startx1"][()] + file["header/geom/dx1"][()] * (np.arange(values.shape[1]) + 0.5))
    values[2:] *= r[:, None, None]
    return values


def in_basis(lengths, r, r_by_x1, theta_by_x2):
    scale = np.broadcast_arrays(1 / r_by_x1, 1 / (r * theta_by_x2), 1 / r)
    return np.array([*lengths[:2], *(lengths[2 + n] * scale[n % 3] for n in range(6))])


def centres(lengths, start, end):
    step = (np.array(end) - start) / lengths.shape[1:]
    return step, np.ix_(
        *(low + size * (np.arange(n) + 0.5) for low, size, n in zip(start, step, lengths.shape[1:], strict=True))
    )


def write_grid(file, lengths, start, step, kind):
    for axis in range(3):
        file[f"header/n{axis + 1}"] = np.array(lengths.shape[axis + 1], f"{kind}i4")
        file[f"header/geom/startx{axis + 1}"] = np.array(start[axis], f"{kind}f8")
        file[f"header/geom/dx{axis + 1}"] = np.array(step[axis], f"{kind}f8")


def write_bhac(path, lengths, time=0.0):
    start, hslope = [np.log(INNER), 0, 0], 0.6
    step, (x1, x2, _) = centres(lengths, start, [np.log(OUTER), np.pi, 2 * np.pi])
    with h5py.File(path, "w") as file:
        write_grid(file, lengths, start, step, "<")
        file["t"], file["dump_cadence"], file["header/gam"], file["header/n_prim"] = time, 1.0, GAMMA, 8
        file["header/metric"] = np.array("BHAC_MKS", "S20")
        for name, value in {"a": SPIN, "hslope": hslope, "r_in": INNER, "r_out": OUTER}.items():
            file[f"header/geom/bhac_mks/{name}"] = value
        values = in_basis(lengths, np.exp(x1), np.exp(x1), 1 + hslope * np.cos(2 * x2))
        file["prims"] = np.moveaxis(values, 0, -1).astype("f4")
    return path


def write_hamr(path, lengths, time=0.0, reach=1.0):
    start = np.array([np.log(INNER), -reach, 0])
    step, (x1, _, _) = centres(lengths, start, [np.log(OUTER), reach, 2 * np.pi])
    with h5py.File(path, "w") as file:
        file.attrs.update(t=time, a=SPIN, gam=GAMMA, startx=start + step / 2, dx=step, Rin=INNER, Rout=OUTER)
        file.attrs.update(R0=0.0, hslope=1.0, dscale=1.0)
        file.attrs.update({f"N{axis + 1}": np.int32(count) for axis, count in enumerate(lengths.shape[1:])})
        values = in_basis(lengths, np.exp(x1), np.exp(x1), np.pi / 2)
        for name, field in zip(["RHO", "UU", "U1", "U2", "U3", "B1", "B2", "B3"], values, strict=True):
            file[name] = field.ravel().astype("f4")
    return path


def write_koral(path, lengths, time=0.0, grid="mks3", label=None, first_phi=0.0, kelvin=None):
    """`label` names other coordinates than those of `grid`, which then show only in the cells' positions."""
    numbers = KORAL[grid]
    start = [np.log(INNER - numbers["mksr0"]), 0.005, first_phi]
    step, (x1, x2, phi) = centres(lengths, start, [np.log(OUTER - numbers["mksr0"]), 0.995, first_phi + 2 * np.pi])
    r, far, near = numbers["mksr0"] + np.exp(x1), numbers.get("mksmy1", 0), numbers.get("mksmy2", 0)
    gap, angle = far + (near - far) * (2 / r) ** numbers.get("mksmp0", 0), np.pi * numbers["mksh0"]
    theta = np.pi / 2 * (1 + np.tan(angle * (x2 - 0.5 + gap * (1 - 2 * x2))) / np.tan(angle / 2))
    items = {"t": time, "header/gam": GAMMA, "header/bhspin": SPIN}
    items |= {f"header/geom/{grid}/{name}": value for name, value in numbers.items()} if label is None else {}
    items |= dict(zip(["grid_out/r", "grid_out/th", "grid_out/ph"], np.broadcast_arrays(r, theta, phi), strict=True))
    items["grid_run/gdet"] = items["grid_out/r"] ** 3 * np.sin(theta)
    names = [f"quants/{name}" for name in ["rho", "uint", "U1", "U2", "U3", "B1", "B2", "B3"]]
    items |= dict(zip(names, in_basis(lengths, r, np.ones(1), 1), strict=True))
    items |= {} if kelvin is None else {"quants/te": kelvin, "quants/ti": 3 * kelvin}
    with h5py.File(path, "w") as file:
        write_grid(file, lengths, start, step, ">")
        for name, value in items.items():
            file[name] = np.array(value, ">f8")
        for name, text in {"version": "KORALv2", "metric_run": label or grid.upper(), "metric_out": "KS"}.items():
            file[f"header/{name}"] = np.array(text, "S20")
        file["header/has_electrons"] = np.array(kelvin is not None, ">i4")
        file["header/has_radiation"] = np.array(0, ">i4")
    return path


def hot_electrons(lengths):
    return 3e11 * np.sqrt(lengths[1] / lengths[0])


WRITERS = {
    "bhac": write_bhac,
    "hamr": write_hamr,
    "hamr_without_poles": lambda path, lengths: write_hamr(path, lengths, reach=0.85),
    "koral_mks2": lambda path, lengths: write_koral(path, lengths, grid="mks2"),
    "koral_mks3": write_koral,
    "koral_electrons": lambda path, lengths: write_koral(path, lengths, kelvin=hot_electrons(lengths)),
}
