"""The two ways to fit: a whole table, or one column."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from optbin import _core
from optbin._binning import Binning
from optbin._columns import buffers, is_declared_categorical, is_pandas
from optbin._frames import Frame, Library, names_of, same_index
from optbin._large import as_source
from optbin._large.fit import fit_source
from optbin._leaks import OnlyFeatures, name_in, without_copies_of
from optbin._model import Model
from optbin._notices import Progress, warn
from optbin._request import is_float32, own_options, request, with_float32
from optbin._values import refuse_other_zones

Trend = Literal["auto", "monotonic", "ascending", "descending", "peak", "valley", "none"]
TargetType = Literal["binary", "multiclass", "continuous"]
WeightType = Literal["auto", "frequency", "sampling"]
_ROLES = ("target", "weights", "periods")


def obwoe(
    data: Any,
    target: Any,
    feature: Any = None,
    *,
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
    stable_by: Any = None,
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
        algorithm: An engine's id; "auto" is the exact `optimal`.
        min_bins: The fewest regular bins. It yields when the data can't meet it.
        max_bins: The most regular bins.
        bin_cutoff: The smallest share of all rows in a regular bin. The default of 0.05 yields to
            a rare flag; a given one always holds.
        max_n_prebins: The most pre-bins; by default the engine's own choice.
        monotonic_trend: The shape of the WoE. Under "auto", `optimal` is monotone unless one turn
            is well supported.
        laplace_smoothing: Rows added to each class of each bin.
        event: The label of the event, needed unless the target is 0/1 or boolean.
        target_type: "multiclass" or "continuous", for a target that is not binary.
        categorical: Columns whose numbers, or text that looks like numbers, are levels.
        weights: A column's name, or one weight per row.
        weight_type: Under "auto", whole numbers act as repeated rows, and other weights count as
            their effective sample size.
        special_values: Values that each get a bin: a list for every column that can hold them,
            `{feature: list}`, or `{feature: {name: list}}` for named groups.
        missing: The WoE of missing values: measured, that of the nearest event rate, 0, or the
            highest.
        unseen: What a value that training never saw gets: WoE 0, the highest WoE, or an error.
        min_count: The fewest rows from which a missing, special or level's rate is measured.
        stable_by: A column of periods, none of which may reverse the trend beyond its noise.
        overrides: `{feature: {parameter: value}}`, for settings of single features.
        **engine_params: The engine's own parameters.
    """
    may_hold_target = feature is None and not isinstance(data, OnlyFeatures)
    data = data.table if isinstance(data, OnlyFeatures) else data
    source = as_source(data)
    frame = source or Frame(data)
    given = zip(_ROLES, (target, weights, stable_by), strict=True)
    roles = {
        role: frame.beside(column, role)
        for role, column in given
        if column is not None or role == "target"
    }
    origin = {role: name or name_in(frame, column) for role, (name, column) in roles.items()}
    names = _feature_names(frame, feature, origin)
    declared = [name for name in names if is_declared_categorical(frame.column(name))]
    declared += [] if categorical is None else names_of(categorical)
    options = {
        "algorithm": algorithm,
        "min_bins": min_bins,
        "max_bins": max_bins,
        "bin_cutoff": bin_cutoff,
        "max_n_prebins": max_n_prebins,
        "monotonic_trend": monotonic_trend,
        "laplace_smoothing": laplace_smoothing,
        "special_values": None if isinstance(special_values, Mapping) else special_values,
        "missing": missing,
        "unseen": unseen,
        "min_count": min_count,
        **engine_params,
    }
    own = own_options(overrides, special_values, declared)
    if special_values is not None or overrides:
        for name in filter(lambda name: is_float32(frame.column(name)), names):
            given_here = own.get(name, {}).get("special_values")
            if widened := with_float32(
                given_here or options["special_values"], shared=not given_here
            ):
                own.setdefault(name, {})["special_values"] = widened
    wishes = request(
        options,
        own,
        named=feature is not None,
        origin={**origin, "weighted": weights is not None, "frame": frame.library},
        event=event,
        target_type=target_type,
        weight_type=weight_type,
    )
    outcome = {role: (origin[role] or role, column) for role, (_, column) in roles.items()}
    if source:
        model = fit_source(source, names, {r: name for r, (name, _) in outcome.items()}, wishes)
    else:
        model = _fit([(name, frame.buffers(name)) for name in names], outcome, wishes)
        if may_hold_target and origin["target"] is None:
            model = without_copies_of(target, model, frame)
    refuse_other_zones(model, options, own)
    return Model(model)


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
    name = name or ("x" if own_name is None or own_name == "" else str(own_name))
    given = zip(_ROLES, (target, weights, stable_by), strict=True)
    outcome = {
        role: (role, column) for role, column in given if column is not None or role == "target"
    }
    for role, column in outcome.values():
        same_index(values, column, role)
    if is_declared_categorical(values):
        options.setdefault("categorical", True)
    if "special_values" in options and is_float32(values):
        options["special_values"] = (
            with_float32(options["special_values"]) or options["special_values"]
        )
    library: Library = "pandas" if is_pandas(values, "Series") else "polars"
    origin = {"weighted": weights is not None, "frame": library}
    # The engine is also named for the whole fit, as it decides which targets are taken.
    shared = {"algorithm": options.get("algorithm", "auto")}
    wishes = request(
        shared,
        {name: options},
        named=True,
        origin=origin,
        event=event,
        target_type=target_type,
        weight_type=weight_type,
    )
    model = _fit([(name, buffers(values, name))], outcome, wishes)
    refuse_other_zones(model, options, {})
    return Binning(model.binning(name), library)


def _fit(
    columns: list[tuple[str, Any]], outcome: Mapping[str, tuple[str, Any]], wishes: str
) -> _core.Model:
    named = {role: (name, buffers(column, name)) for role, (name, column) in outcome.items()}
    with Progress() as progress:
        model = _core.fit(
            columns, (named["target"], named.get("weights"), named.get("periods")), wishes, progress
        )
    warn(model.warnings())
    return model


def _feature_names(frame: Frame, feature: Any, taken: Mapping[str, str | None]) -> list[str]:
    if feature is None:
        return [name for name in frame.names if name not in taken.values()]
    names = (
        [str(feature)]
        if isinstance(feature, tuple) and str(feature) in frame
        else names_of(feature)
    )
    frame.require(names)
    if (target := taken["target"]) in names:
        raise ValueError(
            f"`{target}` is the target and can't be a feature too; leave it out of feature="
        )
    return names
