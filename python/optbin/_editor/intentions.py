"""The call that each gesture in the browser stands for. One that changes nothing gives None."""

from __future__ import annotations

from typing import Any

from optbin._editor.calls import Call, Regrouping
from optbin._editor.figures import Feature
from optbin._editor.fine import Fine, Levels
from optbin._editor.values import number_of, typed_cut


def call_for(intention: dict[str, Any], feature: Feature, fine: Fine) -> Call | None:
    name = feature.name
    match intention:
        case {"do": "cut", "text": str(text), "replaces": int() | None as replaces}:
            return _cut(feature, text, replaces)
        case {"do": "merge", "bins": list(bins)}:
            return Call("merge", name, {"bin_ids": sorted(bins)})
        case {"do": "split", "bin": int(bin_id)}:
            return Call("split", name, {"bin_id": bin_id})
        case {"do": "regroup", "levels": list(shown), "into": into} if isinstance(fine, Levels):
            return _regroup(feature, Regrouping([fine.levels[at] for at in shown], into))
        case {"do": "move", "reserved": int(at), "into": into}:
            return _move(feature, at, into)
        case {"do": "search", "options": dict(options)}:
            return Call("update", name, options)
    raise ValueError(f"the editor can't {intention.get('do')} here; show it again")


def _cut(feature: Feature, text: str, replaces: int | None) -> Call | None:
    cuts, cut = feature.binning.cutpoints, typed_cut(text, feature.binning)
    if replaces is not None and number_of(cuts.pop(replaces)) == number_of(cut):
        return None
    return Call("rebin", feature.name, {"cutpoints": sorted([*cuts, cut], key=number_of)})


def _regroup(feature: Feature, change: Regrouping) -> Call | None:
    groups = change.applied_to(feature.groups)
    moved = set(change.levels)
    if change.into is None:
        stays = any(len(group) == len(moved) and moved == set(group) for group in feature.groups)
    else:
        stays = moved.issubset(feature.groups[change.into])
    return None if stays else Call("rebin", feature.name, {"groups": groups}, regrouping=change)


def _move(feature: Feature, at: int, into: int | None) -> Call | None:
    reserved = feature.reserved[at]
    now = feature.bin_of(reserved.example)
    is_apart = now is not None and now >= feature.binning.n_bins
    if into == now or (into is None and is_apart):
        return None
    return Call("move", feature.name, {"value": reserved.name, "into": into})
