"""Whether rules learnt from three noisy lane changes drive as their teacher does."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import drivermodel as dm
from drivermodel.plots import COLORS, say
from experiments import Figures, Job, Numbers, table

Law = Callable[[dm.View], float]

TEACHERS: dict[str, Law] = {
    "linear": lambda view: 15 * view.aim_angle - 1.5 * view.yaw_rate,
    "eager": lambda view: 11 * view.aim_angle + 0.35 * view.aim_angle**3 - 1.4 * view.yaw_rate,
    "easing": lambda view: 110 * math.tanh(view.aim_angle / 6) - 1.5 * view.yaw_rate,
}
LOGGED_SPEEDS, TEST_SPEED = (50, 60, 70), 65
DELAY = 0.2
TREMOR = 2.0  # the standard deviation of the noise on each steering decision, in degrees


def compute(job: Job) -> Numbers:
    seeds = range(1 if job.quick else 10)
    teacher = TEACHERS["eager"]
    paths = {
        "teacher": dm.lane_change(dm.Driver(teacher, delay=DELAY), TEST_SPEED).log,
        "clone": _drive(dm.learn(*_logs(teacher, 0), delay=DELAY)).log,
    }
    frames = [
        pd.DataFrame(log)[["x", "y", "steering_wheel_angle"]][::5].assign(driver=name)
        for name, log in paths.items()
    ]
    return {"clones": pd.DataFrame(_clones(seeds)), "paths": pd.concat(frames)}


def _logs(teacher: Law, seed: int) -> tuple[list[pd.DataFrame], list["pd.Series[float]"]]:
    rng = np.random.default_rng(seed)
    shaky = dm.Driver(lambda view: teacher(view) + rng.normal(0, TREMOR), delay=DELAY)
    logs = [pd.DataFrame(dm.lane_change(shaky, v).log).set_index("time") for v in LOGGED_SPEEDS]
    inputs = [log[["aim_angle", "yaw_rate"]] for log in logs]
    return inputs, [log["steering_wheel_angle"] for log in logs]


def _drive(clone: dm.Model) -> dm.Drive:
    return dm.lane_change(replace(dm.Driver.of(clone), delay=DELAY), TEST_SPEED)


def _clones(seeds: range) -> Iterator[dict[str, object]]:
    for name, teacher in TEACHERS.items():
        wanted = dm.lane_change(dm.Driver(teacher, delay=DELAY), TEST_SPEED).log
        for seed in seeds:
            x, y = _logs(teacher, seed)
            for delay in (DELAY, 0.0):
                clone = dm.learn(x, y, delay=delay)
                drive = _drive(clone)
                beside = np.interp(drive.log["x"], wanted["x"], wanted["y"])
                yield {
                    "teacher": name,
                    "delay": delay,
                    "seed": seed,
                    "rmse": clone.validation.rmse[0],
                    "passed": drive.passed,
                    "deviation": np.abs(drive.log["y"] - beside).max(),
                }


def draw(numbers: Numbers) -> Figures:
    return {"clone": _draw_paths(numbers["paths"])}


def _draw_paths(paths: pd.DataFrame) -> Figure:
    figure = dm.plots.figure(6, 4.2)
    top, bottom = dm.plots.panels(figure, 2, 1, sharex=True)
    labels = {"teacher": say("teacher", "示教驾驶员"), "clone": say("clone", "学习所得模型")}
    for (driver, label), color, line in zip(labels.items(), COLORS, ("-", "--"), strict=False):
        path = paths[paths["driver"] == driver]
        top.plot(path["x"], path["y"], line, color=color, label=label)
        bottom.plot(path["x"], path["steering_wheel_angle"], line, color=color)
    top.set_ylabel("y (m)")
    bottom.set(xlabel="x (m)", ylabel=say("Steering (deg)", "方向盘转角 (deg)"))
    dm.plots.legend(top)
    return figure


def describe(numbers: Numbers) -> dict[str, str]:
    rows = [
        {
            "Teacher": name,
            "Learnt with a delay of (s)": delay,
            "Held-out RMSE (deg)": runs["rmse"].median(),
            "Passed": f"{runs['passed'].sum()} of {len(runs)}",
            "Largest distance from the teacher (m)": runs["deviation"].max(),
        }
        for (name, delay), runs in numbers["clones"].groupby(["teacher", "delay"], sort=False)
    ]
    return {"clones": table(pd.DataFrame(rows))}
