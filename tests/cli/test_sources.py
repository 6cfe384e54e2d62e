import numpy as np
import pytest
from conftest import SOURCE

SOURCES = SOURCE / "configs/sources"


def as_ipole(mass_msun):
    """Has the point samples of ipole, its pixel centres and its older constants."""
    return ["camera.supersample=1", "camera.offset=[-0.01, 0]", f"black_hole.mass={1.00028 * mass_msun} Msun"]


def render(work, name, *settings):
    work.render("output=out", "pictures=false", "--overwrite", *settings, config=SOURCES / f"{name}.yaml")
    return np.array([work.column("out/lightcurve.csv", f"{key}_Jy") for key in "IQUV"]).T


def centroid(work, image=None):
    image = work.frames()[0, ..., 0] if image is None else image
    pixel_rg = work.frames(name="header/camera/dx")[0] / len(image)
    return [(np.average(index, weights=image) - (len(image) - 1) / 2) * pixel_rg for index in np.indices(image.shape)]


@pytest.mark.parametrize(
    ("model", "published_jy", "ipole_jy", "ipole_centroid"),
    [
        (1, 1.6465, 1.66061, (0.142, -0.001)),
        (2, 1.4360, 1.45602, (-0.006, 0)),
        (3, 0.4418, 0.44952, (-2.359, 0.088)),
        (4, 0.2710, 0.27455, (-1.594, 0.249)),
        (5, 0.0255, 0.025923, (-1.616, 0.426)),
    ],
)
def test_gold_models_give_their_published_fluxes(work, device, model, published_jy, ipole_jy, ipole_centroid):
    assert render(work, f"gold_{model}", device)[0, 0] == pytest.approx(published_jy, rel=0.02)
    fluxes = render(work, f"gold_{model}", device, "camera.pixels=32", *as_ipole(4.063e6))
    assert fluxes[0, 0] == pytest.approx(ipole_jy, rel=2e-3)
    assert centroid(work) == pytest.approx(ipole_centroid, abs=0.02)


def test_slab_gives_the_exact_solutions(work, device):
    render(work, "slab_absorption", device)
    expected = [
        [0.717787920, 1.159777469, 1.903009012, 2.736187659],
        [0.191933330, 0.052763678, -0.556114476, -1.374406343],
    ]
    np.testing.assert_allclose(work.frames()[:, 0, 0, :2].T, expected, atol=1e-5)
    render(work, "slab_rotation", device)
    expected = [
        [0, 0.023655935, -0.011809646, -0.015860164],
        [0, 0.051573492, -0.023814736, -0.021066269],
        [0, 0.111952429, -0.018891216, -0.020118928],
        [0, 0.159961203, 0.002724234, -0.050096993],
    ]
    np.testing.assert_allclose(work.frames()[:, 0, 0, :4], expected, atol=1e-6)


def test_thin_disc_matches_ipole(work, device):
    i, q, u, v = render(work, "thin_disc", device, *as_ipole(10))[0]
    # ipole's own error is 0.5% at its default step, and a fifth of that at eps = 0.002.
    assert i == pytest.approx(6.87701e6, rel=0.006)
    assert 100 * np.hypot(q, u) / i == pytest.approx(2.319, abs=0.01)
    assert np.degrees(np.arctan2(u, q)) / 2 == pytest.approx(87.96, abs=0.1)
    assert v == 0

    assert render(work, "thin_disc", device, *as_ipole(10), "camera.pixels=16")[0, :2] == pytest.approx(
        (6.86353e6, -1.60794e5), rel=3e-3
    )
    # ipole's centroid at eps = 0.01 and 0.002 is (-4.304, 2.858) and (-4.301, 2.837); this is its limit.
    assert centroid(work) == pytest.approx((-4.3005, 2.832), abs=0.005)


@pytest.mark.parametrize(
    ("settings", "ipole_jy"),
    [
        ([], (2.48820, 0.514983, 0.259989, 0.036496)),
        (
            ["camera.inclination=45", "source.keplerian=0.5", "source.infall=0.5"],
            (1.72442, -0.029962, -0.116297, -0.004776),
        ),
    ],
)
def test_riaf_matches_ipole(work, device, settings, ipole_jy):
    fluxes = render(work, "riaf", device, "camera.pixels=16", *as_ipole(4.3e6), *settings)
    assert fluxes[0] == pytest.approx(ipole_jy, abs=2e-3 * ipole_jy[0])


def test_hot_spot_is_seen_where_it_was_when_its_light_left(work, device):
    orbit, period = 12, 2 * np.pi * 12**1.5
    settings = [device, "source.spin=0", f"source.orbit={orbit}", "source.size=0.4", "source.density=1e3", "maps=true"]
    settings += ["camera.inclination=0", "camera.fov=32 M", "camera.pixels=64", f"frames={{times: [0, {period / 4}]}}"]
    settings.append("camera.supersample=1")
    angles = {}
    for light in ("fast", "slow"):
        render(work, "hot_spot", *settings, f"light={light}")
        angles[light] = [np.arctan2(*centroid(work, image[..., 0])[::-1]) for image in work.frames(name="n0/pol")]
    assert (angles["slow"][1] - angles["slow"][0]) % (2 * np.pi) == pytest.approx(np.pi / 2, abs=0.005)

    # Schwarzschild light that leaves the equator at this radius and arrives along the axis, by quadrature.
    def sweep_and_delay(impact):
        u = (np.arange(200_000) + 0.5) / 200_000 / orbit
        slant = np.sqrt(1 - impact**2 * u**2 * (1 - 2 * u))
        return np.mean(impact / slant) / orbit, np.mean((1 / slant - 1) / (u**2 * (1 - 2 * u))) / orbit

    impacts = np.linspace(12.8, 13.05, 26)
    sweeps, delays = np.transpose([sweep_and_delay(impact) for impact in impacts])
    assert sweeps[0] < np.pi / 2 < sweeps[-1]
    lead = orbit + 4 * np.log(orbit / 2 - 1) - np.interp(np.pi / 2, sweeps, delays)
    assert (angles["slow"][0] - angles["fast"][0]) * period / (2 * np.pi) == pytest.approx(lead, abs=0.15)

    weights = work.frames(name="n0/pol")[0, ..., 0]
    assert np.nansum(work.frames(name="n0/delay")[0] * weights) / weights.sum() == pytest.approx(-lead, abs=0.15)

    # Across a thin Gaussian, the mean of n weighted by n is 2^(-3/2) of its peak.
    for name, expected in [("radius", orbit), ("n_e", 1e3 / 8**0.5), ("theta_e", 1e11 / 5.92990e9), ("B", 30)]:
        assert np.nansum(work.frames(name=f"maps/{name}")[0] * weights) / weights.sum() == pytest.approx(
            expected, rel=0.02
        )


@pytest.mark.parametrize(("spin", "half_orbit_tg"), [(0, np.pi * 27**0.5), (0.9, None)])
def test_delay_between_sub_images_tends_to_the_half_orbit_time(work, device, spin, half_orbit_tg):
    if half_orbit_tg is None:
        # Half a period of the polar orbit that a face-on observer sees (Gralla & Lupsasca 2020).
        r = max(np.roots([1, -3, spin**2, spin**2]).real)
        delta = r * r - 2 * r + spin**2
        sine2 = np.sin((np.arange(1000) + 0.5) * np.pi / 1000) ** 2
        rate = (r * r + spin**2) ** 2 / delta - spin**2 * sine2
        half_orbit_tg = np.pi * np.mean(rate / np.sqrt((r * r + spin**2) ** 2 / delta - spin**2 * sine2))
    settings = [
        f"source.spin={spin}",
        "source.density=1e3",
        "source.thickness=0.05",
        "camera.inclination=0",
        "maps=true",
    ]
    # One row of pixels across the ring.
    render(
        work,
        "riaf",
        device,
        *settings,
        "camera.fov=7 M",
        "camera.pixels=[16000, 1]",
        "camera.offset=[8000, 0]",
        "plasma.r_max=5",
    )
    weights = np.array([work.frames(name=f"n{order}/pol")[0, :, 0, 0] for order in range(3)])
    delays = np.array([work.frames(name=f"n{order}/delay")[0, :, 0] for order in range(3)])
    # The last sub-image holds all higher ones, so each is taken with those above it.
    first, second = np.diff([np.nansum((delays * weights)[order:]) / weights[order:].sum() for order in range(3)])
    assert abs(second - half_orbit_tg) < abs(first - half_orbit_tg)
    assert second == pytest.approx(half_orbit_tg, rel=0.03)


def test_settings_that_would_have_no_effect_are_refused(work):
    for name, setting in [
        ("gold_1", "plasma.distribution=kappa"),
        ("riaf", "plasma.r_high=10"),
        ("riaf", "plasma.flux=1"),
    ]:
        assert "has no effect" in work.render(setting, config=SOURCES / f"{name}.yaml", status=2).stderr
    assert "last stable orbit" in work.render("source.orbit=3", config=SOURCES / "hot_spot.yaml", status=2).stderr
    assert "has no effect" in work.render("plasma.kappa=4", status=2).stderr


@pytest.mark.parametrize("name", ["hot_spot", "slab_rotation", "gold_5"])
def test_record_of_a_source_repeats_it(work, name):
    render(work, name, "camera.pixels=8", "frames={times: 2}")
    work.render("output=again", config="out/run.yaml")
    assert work.files("again") == work.files("out")
