"""Seeded cases that hold `standard` to `reference`.

    python accuracy_cases.py FIRST_SEED COUNT

prints the errors of each, and exits with 1 if any is outside the limits.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from conftest import ARCHIVE, PROGRAM, SOURCE, read, shares_of_intensity

DATA = SOURCE / "tests/data"
EXTRA = Path(os.environ.get("SLOWLIGHT_EXTRA_DATA", DATA))

# Each with a mass unit in grams that makes it about as bright as M87*.
SNAPSHOTS = {
    DATA / "formats/iharm_mmks.h5": 1.2e26,
    DATA / "formats/eks_retrograde.phdf": 1e30,
    DATA / "formats/fmks_double.phdf": 1e28,
    DATA / "formats/fmks_ghost_zones.phdf": 1e28,
    DATA / "formats/fmks_zero_point.phdf": 1e28,
    DATA / "formats/mks_2d_electrons.phdf": 1e28,
    DATA / "formats/mks_eight_blocks_face_ct.phdf": 1e28,
    DATA / "formats/mks_refined.phdf": 1e28,
    DATA / "formats/wks.phdf": 1e28,
    DATA / "sequence/torus.out0.00030.phdf": 1.2e26,
}
LARGE_SNAPSHOTS = {
    EXTRA / "snapshots/mad.phdf": 1.2e26,
    EXTRA / "snapshots/mad_coarse.phdf": 1.2e26,
    EXTRA / "snapshots/sane.phdf": 2e27,
}
# The mass unit, the span of the frames, and the largest r_max and max_delay that the run allows.
RUNS = [
    (ARCHIVE, 4e25, (1857, 1904), 27, 50),
    (SOURCE / "data/m87_sane.ddc", 3e27, (507.7, 515), 10, 29.5),
]
LARGE_RUNS = [(EXTRA / "sequence", 1.2e26, (1872, 1886), 25, 75)]


def log_uniform(rng, low, high):
    return float(f"{low * (high / low) ** rng.random():.4g}")


def draw_electrons(rng, varies=False):
    share = log_uniform(rng, 1e-3, 1)
    return rng.choice(
        [{}] * 5
        + [
            {"bremsstrahlung": True},
            {"distribution": "kappa", "kappa": round(rng.uniform(3.1, 7.5), 2)},
            {"distribution": "kappa", "kappa": round(rng.uniform(3.1, 7.5), 2), "nonthermal_share": share},
            {"distribution": "kappa", "kappa": "variable" if varies else 3.5},
            {"distribution": "power_law", "power_index": round(rng.uniform(2.2, 4), 2), "nonthermal_share": share / 30},
        ]
    )


def draw_simulation(rng):
    has_extra = EXTRA != DATA
    plasma = {"r_high": log_uniform(rng, 1, 160), **draw_electrons(rng, varies=True)}
    config = {"black_hole": {"mass": "6.5e9 Msun", "distance": "16.9 Mpc"}, "plasma": plasma}
    if rng.random() < 0.4:
        path, mass_unit, times, radius, delay = rng.choice(RUNS + LARGE_RUNS * has_extra)
        plasma["r_max"] = radius
        config["light"] = rng.choice(["slow", "slow", "slow", "fast"])
        config["frames"] = {"times": [round(rng.uniform(*times), 2)], "max_delay": delay}
    else:
        path, mass_unit = rng.choice([*SNAPSHOTS.items()] + [*LARGE_SNAPSHOTS.items()] * 4 * has_extra)
    plasma["mass_unit"] = f"{log_uniform(rng, mass_unit / 10, mass_unit * 10)} g"
    return {"input": str(path), **config}


def draw_source(rng):
    spin = rng.choice([round(rng.uniform(-0.999, 0.999), 3), 0.999, -0.999, 0.998])
    config = {"black_hole": {"mass": "4.14e6 Msun", "distance": "8.127 kpc"}}
    model = rng.choice(["riaf", "riaf", "riaf", "hot_spot", "hot_spot", "gold", "gold", "thin_disc"])
    source = {"model": model, "spin": spin}
    if model == "riaf":
        source |= {"density": log_uniform(rng, 3e6, 3e8), "thickness": log_uniform(rng, 0.05, 0.5)}
        source |= {"infall": rng.choice([0, 0.5]), "field_direction": rng.choice(["toroidal", "vertical"])}
        config["plasma"] = draw_electrons(rng)
    elif model == "hot_spot":
        source |= {"orbit": round(rng.uniform(9, 14), 1), "size": log_uniform(rng, 0.5, 2)}
        config["plasma"] = {"r_max": 25, **draw_electrons(rng)}
        config["light"] = rng.choice(["slow", "fast"])
        config["frames"] = {"times": [round(rng.uniform(0, 200), 1)]}
    elif model == "gold":
        source |= {"absorption": rng.choice([0, 1e5, 1e6]), "spectral_index": rng.choice([-3, -2, 0])}
        source |= {"flattening": rng.choice([0, 3.333, 33.33]), "rotation": rng.choice([0, 1])}
    return {"source": source, **config}


def draw_case(seed):
    """A config, and its frequency in GHz."""
    rng = random.Random(seed)
    config = draw_source(rng) if rng.random() < 0.25 else draw_simulation(rng)
    inclination = rng.choice([0.001, 17, 90, 163, 180] + [round(rng.uniform(0, 180), 1)] * 7)
    config["camera"] = {
        "inclination": f"{inclination} deg",
        "azimuth": f"{rng.randrange(360)} deg",
        "fov": f"{rng.choice([log_uniform(rng, 4, 400), log_uniform(rng, 15, 80)])} M",
        "pixels": rng.choice([16, 24, 32, 48, 64]),
        "supersample": rng.choice([1] * 5 + ["auto"]),
    }
    return config, rng.choice([22, 43, 86, 230, 230, 345, 690, 136000, log_uniform(rng, 22, 136000)])


def render(folder, config, gigahertz, quality):
    settings = {"frequencies": f"{gigahertz} GHz", "quality": quality, "pictures": False, "output": "out"}
    (folder / "case.yaml").write_text(json.dumps(config | settings))
    done = subprocess.run([PROGRAM, "render", folder / "case.yaml", "--overwrite"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return read(next((folder / "out/frames").glob("*.h5")), "pol").astype(np.float64)


def measure(folder, config, gigahertz):
    """The errors in I and in the worst of Q, U and V, and the limit of the latter."""
    image, truth = (render(folder, config, gigahertz, quality) for quality in ("standard", "reference"))
    assert (image[..., 0] >= np.linalg.norm(image[..., 1:4], axis=-1)).all()
    if not truth[..., 0].any():
        return float(image[..., 0].any()), 0.0, 5e-3
    errors = shares_of_intensity(image, truth)
    limit = 5e-3
    if errors[1:].max() > limit:  # as where Faraday depths are in the thousands
        shifted = render(folder, config, gigahertz * 1.0001, "reference")
        limit = max(limit, shares_of_intensity(shifted, truth)[1:].max() / 2)
    return errors[0], errors[1:].max(), limit


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    misses = 0
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(first, first + count):
            intensity, polarized, limit = measure(Path(scratch), *draw_case(seed))
            misses += (is_miss := intensity > 1e-3 or polarized > limit)
            print(f"{seed}: I {intensity:.1e}, QUV {polarized:.1e} of {limit:.1e}", "MISS" * bool(is_miss), flush=True)
    sys.exit(int(misses > 0))
