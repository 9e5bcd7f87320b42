"""The first pass: tracks forwards through the clip, and backwards from where each face is found."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from pd2t_ros.formats.annotations import Annotations
from pd2t_ros.models.folder import Model
from pd2t_ros.models.gallery import Gallery
from pd2t_ros.offline.rewind import Rewinder
from pd2t_ros.offline.tracks import ClipTracks, End, WholeTrack
from pd2t_ros.recording import laps_of
from pd2t_ros.settings import Settings
from pd2t_ros.sources.frames import Damaged, Frame
from pd2t_ros.stages.chain import Chain
from pd2t_ros.stages.identifier import Identifier
from pd2t_ros.stages.identifier.people import Place
from pd2t_ros.stages.lap import Track
from pd2t_ros.stages.method import method_of


@dataclass(frozen=True)
class Tuning:
    # A clip may have thousands of short tracks, so one that has ended keeps few samples.
    least_samples: int = 6
    samples_a_second: float = 4.0


_TUNING = Tuning()


def find_tracks(
    frames: Callable[[], Iterator[Frame]],
    model: Model,
    settings: Settings,
    init: Annotations | None,
) -> ClipTracks:
    settings = replace(settings, mode="online")
    clip, chain = ClipTracks(model.mean_shape), Chain(model, settings, Identifier(model, settings))
    rewinder, size = Rewinder(clip, model, settings), method_of(settings).gallery_size
    seconds, shot = 0.0, 0
    going: set[int] = set()
    with suppress(Damaged):  # the last pass meets it again
        for frame, lap in laps_of(frames(), chain, init, model.mean_shape):
            seconds, shot, found = seconds + lap.elapsed, shot + lap.cut, []
            clip.laps[frame.number] = lap.number, lap.elapsed, lap.cut
            rewinder.push(frame)
            for track in lap.tracks:
                if track.identity and (fit := track.reported_fit):
                    place, number = Place(fit.box, seconds, shot), track.identity.track
                    if number not in clip.tracks or track.lost_for:
                        found.append((number, place))
                    if number not in clip.tracks:
                        assert track.sample is not None
                        end, gallery = End(frame.number, place), Gallery(model.mean_shape, size)
                        clip.tracks[number] = WholeTrack(number, end, end, gallery, track.sample)
                    _note(clip.tracks[number], track, settings)
                    clip.store(clip.tracks[number], frame.number, place, track)
            for number, place in [] if lap.cut else found:
                rewinder.extend(clip.tracks[number], place)
            before, going = going, {each.identity.track for each in lap.tracks if each.identity}
            for number in before - going:
                _thin(clip.tracks[number])
    rewinder.finish(frames)
    clip.trim_slips()
    return clip


def _note(whole: WholeTrack, track: Track, settings: Settings) -> None:
    whole.given |= track.given
    if track.sample and track.confidence >= settings.learn_confidence:
        whole.gallery.add(track.sample)


def _thin(whole: WholeTrack) -> None:
    seconds = whole.last.place.seconds - whole.first.place.seconds
    whole.gallery.thin(_TUNING.least_samples + int(_TUNING.samples_a_second * seconds))
