"""The two ways to fit: a whole table, or one column."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from optbin import _core
from optbin._backends import attached, open_table
from optbin._binning import Binning
from optbin._input.arguments import WeightType, checked_pairs, fit_args, own_options
from optbin._input.columns import buffers, is_declared_categorical, is_pandas
from optbin._input.frames import Frame, Library, names_of, same_index
from optbin._input.rows import INFERRED, Role, Rows, role_in
from optbin._model import Model
from optbin._notices import Progress

Trend = Literal[
    "auto", "monotonic", "ascending", "descending", "peak", "valley", "convex", "concave", "none"
]
TargetType = Literal["binary", "multiclass", "continuous"]
Objective = Literal["iv", "js", "hellinger", "triangular", "likelihood", "deviation", "variance"]


class OnlyFeatures(NamedTuple):
    """scikit-learn's X: no column of it is the target, and whole weights may be counts."""

    table: Any


class Prepared(NamedTuple):
    """The arguments of a fit, as the core takes them."""

    frame: Frame
    rows: Rows
    arguments: dict[str, Any]
    #: Columns that are binned only because a pair needs them.
    only_in_pairs: list[str]


def obwoe(
    data: Any,
    target: Any,
    feature: Any = None,
    *,
    exclude: Any = None,
    pairs: Any = None,
    algorithm: str = "auto",
    min_bins: int = 2,
    max_bins: int = 7,
    bin_cutoff: float | None = None,
    max_n_prebins: int | None = None,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    event: Any = None,
    target_type: TargetType | None = None,
    categorical: Any = None,
    weights: Any = None,
    weight_type: WeightType = "auto",
    special_values: Any = None,
    missing: Literal["separate", "nearest", "neutral", "worst"] = "separate",
    unseen: Literal["neutral", "worst", "error"] = "neutral",
    min_count: int = 20,
    credibility: bool = True,
    stable_by: Any = None,
    strict: bool = False,
    min_events: float | None = None,
    min_non_events: float | None = None,
    max_bin_share: float | None = None,
    min_woe_gap: float | None = None,
    max_p_value: float | None = None,
    objective: Objective | None = None,
    keep_cuts: Any = None,
    cut_step: float | None = None,
    allowed_cuts: Any = None,
    level_order: Any = None,
    overrides: Mapping[Any, Mapping[str, Any]] | None = None,
    **engine_params: Any,
) -> Model:
    """Bin the columns of a table against a target.

    Args:
        data: A Polars, pandas or Arrow table, a dict of columns or a 2-D array. A Polars
            LazyFrame or a Spark DataFrame is read in batches, and gets the same bins.
        target: A column's name, or one value per row.
        feature: The columns to bin. By default all but the target, weights and periods; dates and
            columns that can't be binned are then skipped with a `status`.
        exclude: Columns to leave out.
        pairs: Pairs of columns, as in `[("age", "income")]`, each of which gives a feature
            `age:income` whose bins are rectangles. A number finds at most so many: those that add
            most, beyond chance, to the features' own effects.
        algorithm: An engine's id; "auto" is the exact `optimal`.
        min_bins: The fewest regular bins. It yields when the data can't meet it.
        max_bins: The most regular bins.
        bin_cutoff: The smallest share of all rows in a regular bin. The default of 0.05 yields to
            a strong small group; a given one always holds.
        max_n_prebins: The most pre-bins; by default the engine's own choice.
        monotonic_trend: The shape of the WoE. Under "auto", `optimal` is monotone unless one turn
            is well supported.
        laplace_smoothing: Rows added to each class of each bin.
        event: The label of the event, needed unless the target is 0/1 or boolean.
        target_type: "multiclass" or "continuous", for a target that is not binary.
        categorical: Columns whose numbers, or text that looks like numbers, are levels.
        weights: A column's name, or one weight per row.
        weight_type: "frequency" for counts of identical rows; "sampling" for amounts and shares of
            a population. Under "auto", 0 and 1 filter rows; fractions, and whole weights with one
            value per class, are sampling weights; and other whole weights are an error.
        special_values: Values that each get a bin: a list for every column that can hold them,
            `{feature: list}`, or `{feature: {name: list}}` for named groups.
        missing: The WoE of missing values: measured, that of the nearest event rate, 0, or the
            highest.
        unseen: What a value that training never saw gets: WoE 0, the highest WoE, or an error.
        min_count: The fewest rows from which a missing, special or level's rate is measured.
        credibility: With over 20 levels, `optimal` shrinks each level's rate if it has few rows.
        stable_by: A column of periods, none of which may reverse the trend beyond its noise.
        strict: The trend and the size limits hold in every period, with no allowance for noise.
        min_events: The fewest events in a regular bin.
        min_non_events: The fewest non-events in a regular bin.
        max_bin_share: The largest share of all rows in a regular bin.
        min_woe_gap: The least difference in WoE between neighbours.
        max_p_value: The largest two-sided p-value of the difference between neighbours.
        objective: What `optimal` maximises. The default is the IV, or for a continuous target the
            bins' summed "deviation" from the overall mean.
        keep_cuts: Cuts that the bins must have.
        cut_step: Cut only at multiples of this.
        allowed_cuts: Cut only at these values.
        level_order: Every level in order. Only neighbours are grouped, and the trend applies.
        overrides: `{feature: {parameter: value}}`, for settings of single features.
        **engine_params: The engine's own parameters.
    """
    constraints = {
        "min_events": min_events,
        "min_non_events": min_non_events,
        "max_bin_share": max_bin_share,
        "min_woe_gap": min_woe_gap,
        "max_p_value": max_p_value,
        "objective": objective,
        "strict": strict or None,
        "keep_cuts": keep_cuts,
        "cut_step": cut_step,
        "allowed_cuts": allowed_cuts,
        "level_order": level_order,
    }
    wanted = checked_pairs(pairs)
    fit = prepared(
        data,
        target,
        feature,
        exclude=exclude,
        pairs=[] if isinstance(wanted, int) else wanted,
        algorithm=algorithm,
        min_bins=min_bins,
        max_bins=max_bins,
        bin_cutoff=bin_cutoff,
        max_n_prebins=max_n_prebins,
        monotonic_trend=monotonic_trend,
        laplace_smoothing=laplace_smoothing,
        event=event,
        target_type=target_type,
        categorical=categorical,
        weights=weights,
        weight_type=weight_type,
        special_values=special_values,
        missing=missing,
        unseen=unseen,
        min_count=min_count,
        credibility=credibility,
        stable_by=stable_by,
        overrides=overrides,
        **{name: value for name, value in constraints.items() if value is not None},
        **engine_params,
    )
    own, names = fit.arguments["overrides"], [] if isinstance(wanted, int) else wanted
    of_pairs = {name: own.pop(name) for name in map(":".join, names) if name in own}
    with attached(fit.frame, fit.rows) as rows:
        model = _core.Model.fit(rows, fit.arguments)
        if wanted:
            model = model.with_pairs(rows, wanted, {**fit.arguments, "overrides": of_pairs})
    return Model(model.without(fit.only_in_pairs) if fit.only_in_pairs else model)


def prepared(
    data: Any,
    target: Any,
    feature: Any,
    *,
    exclude: Any = None,
    pairs: Sequence[Sequence[str]] = (),
    event: Any = None,
    target_type: TargetType | None = None,
    categorical: Any = None,
    weights: Any = None,
    weight_type: WeightType = "auto",
    special_values: Any = None,
    stable_by: Any = None,
    overrides: Any = None,
    **options: Any,
) -> Prepared:
    """Read the arguments of `obwoe`."""
    only_features = isinstance(data, OnlyFeatures)
    frame = open_table(data.table if only_features else data)
    roles = (
        role_in(frame, target, "target"),
        None if weights is None else role_in(frame, weights, "weights"),
        None if stable_by is None else role_in(frame, stable_by, "periods"),
    )
    names = _feature_names(frame, feature, [role.name if role else None for role in roles])
    if exclude is not None:
        frame.require(left_out := dict.fromkeys(names_of(exclude)))
        names = [name for name in names if name not in left_out]
    in_pairs = _paired(frame, pairs, roles[0].name)
    only_in_pairs = [name for name in in_pairs if name not in names]
    names += only_in_pairs
    declared = [name for name in names if is_declared_categorical(frame.column(name))]
    declared += [] if categorical is None else names_of(categorical)
    shared = None if isinstance(special_values, Mapping) else special_values
    arguments = fit_args(
        {**options, "special_values": shared},
        {name: {} for name in in_pairs} | own_options(overrides, special_values, declared),
        named=feature is not None,
        keep_copies=only_features or feature is not None,
        or_counts=only_features,
        frame=frame.library,
        event=event,
        target_type=target_type,
        weight_type=weight_type,
    )
    return Prepared(frame, Rows(names, frame.inputs(names), *roles), arguments, only_in_pairs)


def bin_feature(
    values: Any,
    target: Any,
    *,
    name: str | None = None,
    event: Any = None,
    target_type: TargetType | None = None,
    weights: Any = None,
    weight_type: WeightType = "auto",
    stable_by: Any = None,
    **options: Any,
) -> Binning:
    """Bin one column against a target.

    It takes the options of `obwoe`. Here `categorical` is a flag, `special_values` is a list or
    `{name: list}`, and `weights` and `stable_by` are values, one per row. `name` defaults to the
    column's own, or "x".
    """
    own_name = getattr(values, "name", None)
    name = next((str(it) for it in (name, own_name) if it is not None and it != ""), "x")

    def role(word: str, given: Any) -> Role:
        same_index(values, given, word)
        return Role(None, buffers(given, word))

    if is_declared_categorical(values):
        options.setdefault("categorical", True)
    library: Library = "pandas" if is_pandas(values, "Series") else "polars"
    arguments = fit_args(
        # The engine is also named for the whole fit, as it decides which targets are taken.
        {"algorithm": options.get("algorithm", "auto")},
        {name: options},
        keep_copies=True,
        frame=library,
        event=event,
        target_type=target_type,
        weight_type=weight_type,
    )
    with Progress() as progress:
        rows = Rows(
            [name],
            [buffers(values, name)],
            role("target", target),
            None if weights is None else role("weights", weights),
            None if stable_by is None else role("periods", stable_by),
            progress=progress,
        )
        return Binning(_core.Model.fit(rows, arguments).binning(name), library)


def _paired(frame: Frame, pairs: Sequence[Sequence[str]], target: str | None) -> list[str]:
    """The columns of some pairs, each once."""
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    frame.require(names)
    if target in names:
        raise ValueError(f"`{target}` is the target and can't be in a pair; leave that pair out")
    for name in filter(frame.__contains__, map(":".join, pairs)):
        raise ValueError(f"the pair `{name}` would have the name of a column; rename that column")
    return names


def _feature_names(frame: Frame, feature: Any, of_roles: list[str | None]) -> list[str]:
    """`of_roles` names the columns of the target, the weights and the periods."""
    if feature is None:
        if of_roles[1] is None and INFERRED in frame and "weight" in frame:
            raise ValueError(
                f"the columns `{INFERRED}` and `weight` are those of infer_rejects(); "
                'pass weights="weight", or name the columns to bin in feature='
            )
        # The mark of an inferred row tells its outcome, and no new applicant has one.
        roles = [*of_roles, *[INFERRED] * (of_roles[1] is not None)]
        return [name for name in frame.names if name not in roles]
    names = (
        [str(feature)]
        if isinstance(feature, tuple) and str(feature) in frame
        else names_of(feature)
    )
    frame.require(names)
    if (target := of_roles[0]) in names:
        raise ValueError(
            f"`{target}` is the target and can't be a feature too; leave it out of feature="
        )
    return names
