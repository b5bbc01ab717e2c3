"""The perceptron on AND, OR and XOR, and the regions that more layers carve out."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import drivermodel as dm
from drivermodel.classic import Perceptron
from drivermodel.plots import COLORS, say
from experiments import Figures, Job, Numbers, table
from experiments.lectures._runs import Floats

CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
GATES = {"AND": [0, 0, 0, 1], "OR": [0, 1, 1, 1], "XOR": [0, 1, 1, 0]}
# The rule trains one layer only, so these weights are set by hand. A first layer draws lines, a
# second takes the AND of their sides, and a third takes the OR of those convex regions.
NETS = {
    "xor": [Perceptron([[1, 1], [-1, -1]], [-0.5, 1.5]), Perceptron([[1, 1]], [-2])],
    "convex": [Perceptron([[0, 1], [2, -1], [-2, -1]], [0, 0, 2]), Perceptron([[1, 1, 1]], [-3])],
    "non-convex": [
        Perceptron([[1, 0], [0, 1], [-1, 0], [0, -1], [-1, 0], [0, -1]], [0, 0, 1, 0.4, 0.4, 1]),
        Perceptron([[1, 1, 1, 1, 0, 0], [1, 1, 0, 0, 1, 1]], [-4, -4]),
        Perceptron([[1, 1]], [-1]),
    ],
}
SPAN = (-0.4, 1.4)


def output(layers: list[Perceptron], x: Floats) -> Floats:
    for layer in layers:
        x = layer(x)
    return x[:, 0]


def compute(job: Job) -> Numbers:
    units = {gate: Perceptron.fit(CORNERS, targets, epochs=100) for gate, targets in GATES.items()}
    gates = [
        [
            gate,
            *unit.weights[0],
            *unit.bias,
            len(unit.mistakes),
            sum(unit(CORNERS)[:, 0] == GATES[gate]),
        ]
        for gate, unit in units.items()
    ]
    return {
        "gates": pd.DataFrame(gates, columns=["gate", "w1", "w2", "b", "passes", "right"]),
        "nets": {name: [(unit.weights, unit.bias) for unit in net] for name, net in NETS.items()},
        "xor_outputs": output(NETS["xor"], CORNERS),
    }


def draw(numbers: Numbers) -> Figures:
    gates, layers = dm.plots.figure(7, 2.9), dm.plots.figure(7, 2.9)
    for ax, row in zip(dm.plots.panels(gates, 3), numbers["gates"].itertuples(), strict=True):
        draw_region(ax, [Perceptron([[row.w1, row.w2]], [row.b])])
        draw_corners(ax, GATES[row.gate])
        ax.set_title(
            say(f"{row.gate}: {row.right} of 4 right", f"{row.gate}：4 个中对 {row.right} 个")
        )
    titles = [
        say("XOR: two layers", "XOR：两层"),
        say("Convex: two layers", "凸区域：两层"),
        say("Non-convex: three layers", "非凸区域：三层"),
    ]
    for ax, net, title in zip(
        dm.plots.panels(layers, 3), numbers["nets"].values(), titles, strict=True
    ):
        draw_region(ax, [Perceptron(*layer) for layer in net])
        ax.set_title(title)
    draw_corners(layers.axes[0], GATES["XOR"])
    for figure in (gates, layers):
        dm.plots.legend(figure, *figure.axes[0].get_legend_handles_labels())
    return {"perceptron": gates, "perceptron_layers": layers}


def draw_region(ax: Axes, layers: list[Perceptron]) -> None:
    x1, x2 = np.meshgrid(*2 * [np.linspace(*SPAN, 400)])
    fires = output(layers, np.column_stack([x1.ravel(), x2.ravel()])).reshape(x1.shape)
    ax.contourf(x1, x2, fires, [0.5, 1.5], colors=["#CFE3F0"])
    ax.fill([], [], color="#CFE3F0", label=say("Output 1", "输出为 1"))
    for (w1, w2), b in zip(layers[0].weights, layers[0].bias, strict=True):
        ax.contour(x1, x2, w1 * x1 + w2 * x2 + b, [0], colors=COLORS[0], linewidths=1)
    ax.plot([], [], "-", color=COLORS[0], linewidth=1, label=say("Decision line", "分界线"))
    ax.set(xlabel="$x_1$", ylabel="$x_2$", xticks=[0, 1], yticks=[0, 1], aspect="equal")
    ax.grid(False)


def draw_corners(ax: Axes, targets: list[int]) -> None:
    for target, face in ((1, "black"), (0, "white")):
        points = CORNERS[np.equal(targets, target)].T
        label = say(f"Target {target}", f"目标为 {target}")
        ax.plot(*points, "ko", markerfacecolor=face, markersize=7, label=label)


def describe(numbers: Numbers) -> dict[str, str]:
    header = ["Gate", "w1", "w2", "b", "Passes", "Right, of 4"]
    return {"gates": table(numbers["gates"].set_axis(header, axis=1))}
