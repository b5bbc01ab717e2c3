"""Whether a mapping's error matters to the car, in a simulated double lane change."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import drivermodel as dm
from drivermodel.plots import COLORS, say
from experiments import Figures, Job, Numbers, table

DRIVERS = ("preview", "fuzzy", "network")
ROADS = {"dry": 0.9, "wet": 0.5}
SPEED = 60
# From barely trained to refined. Each name is a family of points in the figure.
FITS: dict[str, list[dict[str, Any]]] = {
    "traingd": [{"trainer": "traingd", "epochs": n} for n in (1000, 10_000)],
    "traingdx": [{"trainer": "traingdx", "epochs": n} for n in (200, 1000, 10_000)],
    "trainlm": [{"trainer": "trainlm", "epochs": n} for n in (10, 1000)],
    "refined": [{"tolerance": 0.01}, {}],
}
BANDS = (0, 0.003, 0.03, 0.1, 0.3, 1)


def compute(job: Job) -> Numbers:
    speeds = range(40, 101, 15 if job.quick else 1)
    seeds = range(1 if job.quick else 10)
    return {
        "speeds": pd.DataFrame(_speed_sweep(speeds)),
        "errors": pd.DataFrame(_error_sweep(seeds)),
        "clearance": dm.lane_change("fuzzy", SPEED).clearance,
    }


def _measures(drive: dm.Drive) -> dict[str, object]:
    return {"passed": drive.passed, "clearance": drive.clearance, "path_error": drive.path_error}


def _speed_sweep(speeds: range) -> Iterator[dict[str, object]]:
    for driver in DRIVERS:
        for road, friction in ROADS.items():
            for speed in speeds:
                drive = dm.lane_change(driver, speed, friction)
                yield {"driver": driver, "road": road, "speed": speed, **_measures(drive)}


def _error_sweep(seeds: range) -> Iterator[dict[str, object]]:
    exact = dm.lane_change("fuzzy", SPEED).log
    for family, ladder in FITS.items():
        for settings in ladder:
            for seed in seeds:
                fitted = dm.fit("yaw_rate", seed=seed, **settings)
                mappings = [dm.Mapping(v, fitted.network) for v in dm.STEERING_RULES.inputs]
                drive = dm.lane_change(dm.Driver.network(*mappings), SPEED)
                beside = np.interp(drive.log["x"], exact["x"], exact["y"])
                yield {
                    "fit": family,
                    "epochs": settings.get("epochs"),
                    "tolerance": settings.get("tolerance"),
                    "seed": seed,
                    "worst_error": fitted.worst_error,
                    "deviation": np.abs(drive.log["y"] - beside).max(),
                    **_measures(drive),
                }


def draw(numbers: Numbers) -> Figures:
    return {"speeds": _draw_speeds(numbers["speeds"]), "errors": _draw_errors(numbers)}


def _draw_speeds(speeds: pd.DataFrame) -> Figure:
    figure = dm.plots.figure(7, 3)
    axes = dm.plots.panels(figure, 2, sharey=True)
    titles = {"dry": say("Dry road", "干路面"), "wet": say("Wet road", "湿路面")}
    for ax, (road, friction) in zip(axes, ROADS.items(), strict=True):
        for driver, line in zip(DRIVERS, ("--", "-", "o"), strict=True):
            runs = speeds[(speeds["driver"] == driver) & (speeds["road"] == road)]
            ax.plot(runs["speed"], runs["clearance"], line, ms=2.2, label=driver)
        ax.axhspan(-0.3, 0, color="0.5", alpha=0.12, linewidth=0)
        ax.text(41, -0.02, say("a cone is hit", "碰到锥桶"), va="top", color="0.35")
        ax.set(title=f"{titles[road]}, μ = {friction}", xlabel=say("Speed (km/h)", "车速 (km/h)"))
        ax.set(xlim=(40, 100), ylim=(-0.3, 0.22))
    figure.supylabel(say("Clearance (m)", "最小间隙 (m)"))
    dm.plots.legend(figure, handles=axes[0].lines)
    return figure


def _draw_errors(numbers: Numbers) -> Figure:
    errors = numbers["errors"]
    figure = dm.plots.figure()
    ax = figure.add_subplot(xscale="log", yscale="log")
    for family, color, marker in zip(FITS, COLORS, "os^D", strict=False):
        runs = errors[errors["fit"] == family]
        ax.plot(runs["worst_error"], runs["deviation"], marker, c=color, mfc="none", label=family)
    hit = errors[~errors["passed"]]
    ax.plot(hit["worst_error"], hit["deviation"], "kx", ms=3.5, label=say("failed", "未通过"))
    ax.axhline(numbers["clearance"], color="0.4", ls="--", lw=0.8)
    room = say("clearance with exact memberships", "精确隶属度下的最小间隙")
    ax.text(0.02, 1.15 * numbers["clearance"], room, c="0.35", transform=ax.get_yaxis_transform())
    ax.set(
        title=say(
            f"Simulated lane change at {SPEED} km/h, dry", f"双移线仿真，{SPEED} km/h，干路面"
        ),
        xlabel=say("Worst error of the mapping", "映射的最大误差"),
        ylabel=say("Deviation from the fuzzy driver's path (m)", "相对模糊驾驶员轨迹的偏差 (m)"),
    )
    dm.plots.legend(figure)
    return figure


def describe(numbers: Numbers) -> dict[str, str]:
    speeds, errors = numbers["speeds"], numbers["errors"]
    unbroken = speeds[speeds.groupby(["driver", "road"])["passed"].cummin()]
    limits = unbroken.groupby(["driver", "road"])["speed"].max().unstack().loc[list(DRIVERS)]
    bands = errors.groupby(pd.cut(errors["worst_error"].clip(upper=1), BANDS), observed=True)
    rows = [
        {
            "Worst error": f"{band.left:g} to {band.right:g}",
            "Drives": len(runs),
            "Passed": int(runs["passed"].sum()),
            "Median deviation (mm)": 1000 * runs["deviation"].median(),
            "Largest (mm)": 1000 * runs["deviation"].max(),
        }
        for band, runs in bands
    ]
    refined = errors[(errors["fit"] == "refined") & errors["tolerance"].isna()]
    first_failure = errors.loc[~errors["passed"], "worst_error"].min()
    return {
        "speeds": table(limits.add_suffix(" (km/h)").reset_index().rename(columns=str.capitalize)),
        "errors": table(pd.DataFrame(rows)),
        "default": f"{1000 * refined['deviation'].max():.1f} mm",
        "clearance": f"{1000 * numbers['clearance']:.0f} mm",
        "failure": f"{first_failure:.2f}",
    }
