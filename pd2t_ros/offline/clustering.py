"""Clusters whole tracks into people, the surest pairs first."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from pd2t_ros.offline.tracks import WholeTrack
from pd2t_ros.stages.identifier.matcher import SHORTLIST, Matcher, Template, contested
from pd2t_ros.stages.identifier.people import nearness_of

_LONGEST_GAP = 10.0  # seconds, after which place and time say nothing
_MOST_ENTRIES = 64  # in a template


@dataclass(eq=False)
class _Cluster:
    tracks: list[WholeTrack]
    template: Template
    seen_with: set["_Cluster"] = field(default_factory=set)
    nearness: dict["_Cluster", float] = field(default_factory=dict)  # log odds from place and time


def cluster(tracks: Collection[WholeTrack], matcher: Matcher) -> list[list[WholeTrack]]:
    """Each person's tracks. People come in the order in which they first appear."""
    ordered = sorted(tracks, key=lambda track: track.first.frame)
    clusters = [_Cluster([track], matcher.template(track.entries)) for track in ordered]
    _relate(clusters)
    while pairs := _surest_pairs(clusters, matcher):
        touched: set[_Cluster] = set()
        for one, other in pairs:
            if not touched & {one, other}:
                touched |= {one, other}
                _merge(one, other, matcher)
        clusters = [each for each in clusters if each.tracks]
    people = [sorted(each.tracks, key=lambda track: track.first.frame) for each in clusters]
    return sorted(people, key=lambda tracks: tracks[0].first.frame)


def _relate(clusters: list[_Cluster]) -> None:
    """Find which of these single tracks overlap in time, and which follow on from each other."""
    recent: list[_Cluster] = []
    for later in clusters:
        start = later.tracks[0].first
        horizon = start.place.seconds - _LONGEST_GAP
        recent = [each for each in recent if each.tracks[0].last.place.seconds > horizon]
        for earlier in recent:
            end = earlier.tracks[0].last
            if end.frame >= start.frame:
                earlier.seen_with.add(later)
                later.seen_with.add(earlier)
            elif odds := nearness_of(end.place, start.place):
                earlier.nearness[later] = later.nearness[earlier] = odds
        recent.append(later)


def _surest_pairs(clusters: list[_Cluster], matcher: Matcher) -> list[tuple[_Cluster, _Cluster]]:
    means, pairs = np.array([each.template.mean for each in clusters]), []
    for one in clusters:
        likeliest = (means @ one.template.mean).argsort()[::-1][: SHORTLIST + len(one.seen_with)]
        others = dict.fromkeys([*(clusters[index] for index in likeliest), *one.nearness])
        prior = -math.log(max(len(clusters) - len(one.seen_with) - 1, 1))
        odds = {
            other: matcher.log_odds(one.template, other.template)
            + prior
            + one.nearness.get(other, 0)
            for other in others
            if other is not one and other not in one.seen_with
        }
        if odds:
            best = max(odds, key=odds.__getitem__)
            rivals = [value for other, value in odds.items() if other in best.seen_with]
            if (value := contested(odds[best], rivals)) > 0:
                pairs.append((value, one, best))
    return [(one, other) for _, one, other in sorted(pairs, key=lambda pair: -pair[0])]


def _merge(kept: _Cluster, former: _Cluster, matcher: Matcher) -> None:
    kept.tracks, former.tracks = kept.tracks + former.tracks, []
    entries = [entry for track in kept.tracks for entry in track.entries]
    kept.template = matcher.template(entries[:: len(entries) // _MOST_ENTRIES + 1])
    for other in former.seen_with:
        other.seen_with.discard(former)
        other.seen_with.add(kept)
        kept.seen_with.add(other)
    for other, odds in former.nearness.items():
        del other.nearness[former]
        if other is not kept:
            kept.nearness[other] = other.nearness[kept] = max(odds, kept.nearness.get(other, odds))
