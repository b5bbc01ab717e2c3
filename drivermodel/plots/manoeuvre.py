"""A drive: the path between the cones, with the signals and the memberships beneath."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from drivermodel.base.arrays import Floats
from drivermodel.fuzzy.variable import Variable
from drivermodel.plots.crowding import legend
from drivermodel.plots.look import COLORS, axis_label, current_look, literal, say, shown_figure
from drivermodel.vehicle import track
from drivermodel.vehicle.manoeuvres import Drive

_CONE_SPACING = 5.0
_OUTLINE_SPACING = 10.0
_MOST_COLUMNS = 4000


def drive(drive: Drive, figure: Figure | None = None) -> Figure:
    """Draw a manoeuvre on an empty figure, which this sizes, or on a new figure that is shown.

    The signals of a lane change run along the road, and those of other drives along time.
    """
    cones, route = drive.clearance is not None, drive.path is not None
    along = drive.log["x" if cones else "time"]
    memberships = drive.memberships()
    look = current_look(figure)
    with look.applied():
        figure = figure or shown_figure()
        signals = {"lateral_offset": say("Lateral\noffset (m)", "横向偏差\n(m)")} if route else {}
        signals |= {
            "steering_wheel_angle": say("Steering\nwheel (deg)", "方向盘转角\n(deg)"),
            "yaw_rate": say("Yaw rate\n(deg/s)", "横摆角速度\n(deg/s)"),
            "sideslip": say("Sideslip\n(deg)", "质心侧偏角\n(deg)"),
        }
        heights = [2.0] * cones + [3.0] * route + [1.0] * len(signals) + [1.5] * len(memberships)
        figure.set_size_inches(look.size(7.0, 1.0)[0], 0.9 + 0.85 * sum(heights))
        axes = list(figure.subplots(len(heights), height_ratios=heights))
        if drive.path is not None:
            _draw_route(axes.pop(0), drive, drive.path)
        for ax in axes[:-1]:
            ax.sharex(axes[-1])
            ax.tick_params(labelbottom=False)
        panels = iter(axes)
        if cones:
            _draw_road(next(panels), drive)
        for (name, label), ax in zip(signals.items(), panels, strict=False):
            ax.plot(along, drive.log[name])
            ax.set_ylabel(label)
        strips = list(panels)
        for ax, (variable, degrees) in zip(strips, memberships, strict=True):
            _draw_memberships(ax, along, variable, degrees)
        label = say("Degree of membership", "隶属度")
        figure.colorbar(strips[0].collections[0], ax=strips, label=label, pad=0.015, aspect=25)
        axes[-1].set_xlabel(
            say("Distance along the road (m)", "纵向位置 (m)")
            if cones
            else say("Time (s)", "时间 (s)")
        )
        figure.align_ylabels()
        figure.suptitle(_verdict(drive))
    return figure


def _verdict(drive: Drive) -> str:
    speed = f"{drive.log['speed'][0]:g} km/h"
    outcome = say("passed", "通过") if drive.passed else say("failed", "未通过")
    if drive.path is not None:
        return say(
            f"Path at {speed}: {outcome}, largest offset {drive.path_error:.2f} m",
            f"路径跟踪，{speed}：{outcome}，最大偏差 {drive.path_error:.2f} m",
        )
    if drive.clearance is None:
        return say(f"Step steer at {speed}", f"角阶跃输入，{speed}")
    return say(
        f"Double lane change at {speed}: {outcome}, clearance {drive.clearance:.2f} m",
        f"双移线，{speed}：{outcome}，最小间隙 {drive.clearance:.2f} m",
    )


def _draw_course(ax: Axes, drive: Drive, path: Floats) -> None:
    """The path that was wanted, and the one that the car took."""
    ax.plot(*path.T, "--", color="black", lw=0.8, zorder=3, label=say("Path", "期望轨迹"))
    label = say("Centre of gravity", "质心轨迹")
    ax.plot(drive.log["x"], drive.log["y"], "-", color=COLORS[5], linewidth=2, label=label)


def _draw_route(ax: Axes, drive: Drive, path: Floats) -> None:
    """The view from above, undistorted."""
    _draw_course(ax, drive, path)
    ax.plot(*path[0], "o", color=COLORS[1], zorder=4, label=say("Start", "起点"))
    ax.set_aspect("equal", adjustable="datalim")
    ax.set(xlabel="x (m)", ylabel="y (m)")
    legend(ax)


def _draw_road(ax: Axes, drive: Drive) -> None:
    x, y = drive.log["x"], drive.log["y"]
    marks = np.flatnonzero(np.diff(x // _OUTLINE_SPACING))
    xs, ys = track.corners(drive.car, x[marks], y[marks], np.radians(drive.log["heading"][marks]))
    outlines = list(np.transpose([xs, ys]))
    label = say("Car", "车身")
    ax.add_collection(PolyCollection(outlines, fc="0.9", ec="0.55", lw=0.5, label=label))
    road = np.linspace(x[0], max(x.max(), track.LENGTH), 300)
    _draw_course(ax, drive, np.array([(place, track.path(place)[0]) for place in road]))
    cones = [
        (place, lane.centre + side * lane.width / 2)
        for lane in track.lanes(drive.car)
        for place in np.arange(lane.start, lane.end + 1, _CONE_SPACING)
        for side in (-1, 1)
    ]
    ax.plot(*np.transpose(cones), "o", color=COLORS[1], markersize=3, label=say("Cones", "锥桶"))
    ax.set_ylabel(say("Across the\nroad (m)", "横向位置\n(m)"))
    ax.set_xlim(road[0], road[-1])
    legend(ax)


def _draw_memberships(ax: Axes, along: Floats, variable: Variable, degrees: Floats) -> None:
    """A band for each term, as dark as its membership."""
    rows = np.arange(len(variable.terms))
    shown = slice(None, None, 1 + len(along) // _MOST_COLUMNS)
    # A car that turns back must not fold the picture over.
    edges = np.maximum.accumulate(np.append(along[shown], along[-1]))
    bands = np.append(rows, len(rows)) - 0.5
    ax.pcolormesh(edges, bands, degrees[shown].T, cmap="Blues", vmin=0, vmax=1, rasterized=True)
    every = 1 + len(rows) // 10
    ax.set_yticks(rows[::every], map(literal, variable.names[::every]), fontsize="small")
    ax.set_ylabel(axis_label(variable.name))
    ax.grid(False)
