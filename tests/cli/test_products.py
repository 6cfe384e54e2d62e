import json
import os
import shutil
import subprocess

import ehtim
import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from conftest import read

ONE_IMAGE = ["light=fast", "frames={times: 1880}"]


@pytest.mark.parametrize("position_angle", [0, 108, -37])
def test_ehtim_reads_the_images_and_measures_of_the_light_curve(work, position_angle):
    work.render(*ONE_IMAGE, "fits=true", "camera.pixels=[48, 40]", f"camera.position_angle={position_angle} deg")
    row = {key: float(value) for key, value in work.table("out/lightcurve.csv")[0].items()}
    path = work / "out/frames/frame_00000_230GHz.h5"
    # ehtim's rows run from north to south.
    expected = np.flip(read(path, "pol").T[:4], axis=1) * read(path, "header/scale")
    for image in map(ehtim.image.load_image, [str(path), str(work / "out/fits/frame_00000_230GHz.fits")]):
        np.testing.assert_allclose([image.imarr(key) for key in "IQUV"], expected, rtol=1e-6, atol=1e-20)
        assert image.psize / ehtim.RADPERUAS == pytest.approx(80 / 48, rel=1e-5)
        assert image.rf == 230e9
        assert image.total_flux() == pytest.approx(row["I_Jy"], rel=1e-6)
        assert np.degrees(image.evpa()) == pytest.approx(row["EVPA_deg"], abs=1e-3)
        assert image.lin_polfrac() == pytest.approx(row["m_net"], rel=1e-5)
        assert image.circ_polfrac() == pytest.approx(row["v_net"], rel=1e-4)
        assert image.mavg() == pytest.approx(row["m_mean"], rel=1e-5)
        beta_2 = row["beta2_abs"] * np.exp(1j * np.radians(row["beta2_phase_deg"]))
        assert image.betamodes(ms=[2], r_min=None, r_max=None, verbose=False)[0] == pytest.approx(beta_2, rel=1e-5)


def test_blur_matches_that_of_ehtim(work):
    work.render(*ONE_IMAGE, "camera.pixels=64", "camera.fov=140 uas", "blur=20 uas")
    row = work.table("out/lightcurve.csv")[0]
    image = ehtim.image.load_image(str(work / "out/frames/frame_00000_230GHz.h5"))
    image = image.blur_circ(20 * ehtim.RADPERUAS, 20 * ehtim.RADPERUAS)
    assert image.mavg() == pytest.approx(float(row["m_mean"]), rel=2e-3)
    beta_2 = image.betamodes(ms=[2], r_min=None, r_max=None, verbose=False)[0]
    assert abs(beta_2) == pytest.approx(float(row["beta2_abs"]), rel=2e-3)


def test_position_angle_turns_the_sky_of_a_fits_file_from_north_through_east(work):
    def centroid_and_evpa(position_angle, offset):
        work.render(
            *ONE_IMAGE,
            "preset=M87*",
            "fits=true",
            "camera.pixels=48",
            f"camera.offset={offset}",
            f"camera.position_angle={position_angle} deg",
            "--overwrite",
        )
        with fits.open(work / "out/fits/frame_00000_230GHz.fits") as file:
            file.verify("exception")
            sky = WCS(file[0].header, fix=False)
            cube = file[0].data[:, 0].astype(float)
        assert list(sky.wcs.ctype) == ["RA---SIN", "DEC--SIN", "FREQ", "STOKES"]
        y, x = (np.average(index, weights=cube[0]) for index in np.indices(cube[0].shape))
        ra, dec = sky.celestial.pixel_to_world_values(x, y)
        east, north = (ra - 187.7059308) * np.cos(np.radians(dec)), dec - 12.3911233
        return (north + 1j * east) * 3600e6, cube[1].sum() + 1j * cube[2].sum()

    centroid, polarization = centroid_and_evpa(0, [3, -2])
    assert centroid.imag > 2, "with the spin to the north, the approaching side is in the east"
    assert centroid_and_evpa(90, [2, 3]) == pytest.approx((1j * centroid, -polarization), rel=0.01)


def test_average_spectrum_and_accretion_rate_follow_from_the_frames(work):
    work.render("frequencies={from: 100 GHz, to: 400 GHz, count: 3}")
    assert list(work.column("out/spectrum.csv", "frequency_Hz")) == [100e9, 200e9, 400e9]
    average = work / "out/average_200GHz.h5"
    np.testing.assert_allclose(read(average, "pol"), work.frames(frequency="200").mean(axis=0), rtol=1e-6, atol=1e-30)
    assert work.column("out/spectrum.csv", "I_Jy")[1] == pytest.approx(read(average, "Ftot"))
    grams_per_second = work.column("out/lightcurve.csv", "Mdot_Msun_yr")[1::3] * 1.98841e33 / 3.15576e7
    assert grams_per_second == pytest.approx(work.frames(name="Mdot", frequency="200"), rel=1e-5)
    assert work.column("out/lightcurve.csv", "time_s")[0] == pytest.approx(1872 * 6.5e9 * 4.925491e-6)


@pytest.mark.parametrize("extension", ["mp4", "gif"])
def test_movie_has_every_frame_wherever_it_is_written(work, extension):
    folder = "-50%d: 'a' $b"
    work.render("pictures=true", f"movie={extension}", "camera.pixels=[15, 13]", f"output=./{folder}")
    words = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", f"movie_230GHz.{extension}"]
    stream = json.loads(subprocess.check_output(words, cwd=work / folder))["streams"][0]
    assert stream["nb_read_frames"] == "3"
    assert stream["codec_name"] == {"mp4": "h264", "gif": "gif"}[extension]
    assert len(list((work / folder / "pictures").iterdir())) == 3


@pytest.mark.parametrize(
    ("listed", "codec"),
    [("h264_nvenc libopenh264", "h264"), ("h264_nvenc h264_vaapi h264_v4l2m2m", "h264"), ("h264_nvenc", "mpeg4")],
)
def test_movie_is_h264_if_any_encoder_for_it_works(work, listed, codec):
    # An ffmpeg that lacks libx264 and its -crf, and hardware for all but one encoder.
    (work / "bin").mkdir()
    (work / "bin/ffmpeg").write_text(f"""#!/bin/bash
case " $* " in
  *" -encoders "*) printf ' V..... %s  An encoder (codec h264)\\n' {listed}; exit;;
  *" -crf "* | *" libx264 "* | *" h264_nvenc "* | *" h264_vaapi "*) exit 1;;
esac
words=("${{@/libopenh264/libx264}}")
exec {shutil.which("ffmpeg")} "${{words[@]/h264_v4l2m2m/libx264}}"
""")
    (work / "bin/ffmpeg").chmod(0o755)
    done = work.render("pictures=true", "movie=mp4", env={**os.environ, "PATH": f"{work / 'bin'}:{os.environ['PATH']}"})
    words = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", work / "out/movie_230GHz.mp4"]
    assert json.loads(subprocess.check_output(words))["streams"][0]["codec_name"] == codec
    assert ("no H.264 encoder" in done.stderr) == (codec != "h264")


def test_missing_ffmpeg_is_found_before_the_work(work):
    done = work.render("pictures=true", "movie=mp4", status=2, env={**os.environ, "PATH": "/nonexistent"})
    assert "ffmpeg is not on the PATH" in done.stderr
    assert not (work / "out").exists()
