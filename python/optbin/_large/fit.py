"""Runs the jobs of a fit over a large table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from optbin import _core
from optbin._columns import Buffers
from optbin._frames import Frame
from optbin._large.source import Source, Step
from optbin._notices import Progress, warn


def fit_source(
    source: Source, features: Sequence[str], roles: Mapping[str, str], wishes: str
) -> _core.Model:
    """Fit `features`; `roles` names the columns of the target, weights and periods."""
    fit = _core.StreamFit([(name, source.buffers(name)) for name in features], wishes)
    passes = 0
    with Progress() as progress:
        while job := fit.next_job():
            rows, size = fit.rows(), job.sample_size()
            table = source.sample(size, rows) if size and rows else source
            passes += bool(rows and not size)
            name = "sampling" if size else f"pass {passes}" if rows else "first look"
            fit.absorb(job, _run(job, table, roles, Step(progress, name, None if size else rows)))
    model = fit.finish()
    warn(model.warnings())
    return model


def _run(job: _core.Job, table: Source, roles: Mapping[str, str], step: Step) -> _core.Share:
    features = job.features()

    def columns(batch: Frame) -> tuple[_core._Outcome, list[Buffers]]:
        named = {role: (name, batch.buffers(name)) for role, name in roles.items()}
        outcome = named["target"], named.get("weights"), named.get("periods")
        return outcome, [batch.buffers(name) for name in features]

    return table.fold(
        [*roles.values(), *features],
        lambda batches: job.count(map(columns, batches)),
        lambda a, b: job.merge(a, b),
        step,
    )
